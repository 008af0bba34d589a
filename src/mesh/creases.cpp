#include "mesh/creases.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "math/bvh.hpp"
#include "mesh/edges.hpp"

namespace headrace::mesh {
namespace {

/// One side of a face.
struct FaceSide {
  Vec3d from, to;
  /// Unit vectors: along the side, into the face, and the face's normal.
  Vec3d along, inward, normal;

  Aabb box() const { return {min(from, to), max(from, to)}; }
  double place_of(const Vec3d& point) const { return dot(point - from, along); }
  Vec3d at(double place) const { return from + along * place; }
};

class CreaseFinder {
 public:
  CreaseFinder(MeshView mesh, double angle, double tolerance)
      : mesh_(mesh), cosine_(std::cos(angle)), tolerance_(tolerance) {}

  std::vector<Crease> find() && {
    const EdgeTable edges(mesh_.faces, mesh_.vertices.size());
    std::vector<FaceSide> sides;
    edges.for_each([&](const Edge& edge) {
      if (sides_of(edge, sides).size() != 2)
        loose_.insert(loose_.end(), sides.begin(), sides.end());
    });
    // Two faces that share an edge have it to themselves, unless a loose side runs along it.
    const math::Bvh<FaceSide> unpaired(loose_, 4, std::mem_fn(&FaceSide::box));
    edges.for_each([&](const Edge& edge) {
      if (sides_of(edge, sides).size() != 2) return;
      if (overlaps_of(sides[0], unpaired).empty())
        return add_if_sharp(sides[0].from, sides[0].to, sides);
      loose_.insert(loose_.end(), sides.begin(), sides.end());
    });

    const math::Bvh<FaceSide> loose(std::move(loose_), 4, std::mem_fn(&FaceSide::box));
    for (std::size_t i = 0; i < loose.items().size(); ++i) {
      tick("checking edges", i, loose.items().size());
      add_stretches_of(loose.items()[i], loose);
    }
    return std::move(creases_);
  }

 private:
  /// The stretch of one side that another runs along.
  struct Overlap {
    const FaceSide* other;
    double begin, end;
  };

  /// A sliver is left out, since its direction is noise. Its neighbours then meet each other.
  std::vector<FaceSide>& sides_of(const Edge& edge, std::vector<FaceSide>& sides) const {
    sides.clear();
    for (const HalfEdge half : edge.halves) {
      const Triangle face = mesh_.triangle(half.face());
      const double longest =
          std::max({length(face.b - face.a), length(face.c - face.b), length(face.a - face.c)});
      if (2 * face.area() <= tolerance_ * longest) continue;
      const int corner = static_cast<int>(half.corner());
      const Vec3d from = face[corner], to = face[(corner + 1) % 3];
      const Vec3d along = normalized(to - from, {}), normal = face.unit_normal();
      sides.push_back({from, to, along, cross(normal, along), normal});
    }
    return sides;
  }

  std::vector<Overlap> overlaps_of(const FaceSide& side, const math::Bvh<FaceSide>& others) const {
    const double slack = 2 * tolerance_;
    const Aabb near = side.box().grown(slack);
    std::vector<Overlap> overlaps;
    others.search([&](const math::BvhNode& node) { return node.box.overlaps(near); },
                  [&](const FaceSide& other) {
                    const double a = side.place_of(other.from), b = side.place_of(other.to);
                    const double begin = std::max(0.0, std::min(a, b));
                    const double end = std::min(side.place_of(side.to), std::max(a, b));
                    const auto is_on_other = [&](double place) {
                      return length(cross(side.at(place) - other.from, other.along)) <= slack;
                    };
                    if (end - begin > 2 * slack && is_on_other(begin) && is_on_other(end))
                      overlaps.push_back({&other, begin, end});
                  });
    return overlaps;
  }

  /// Cuts a side wherever the faces along it change. A stretch belongs to the first of its sides.
  void add_stretches_of(const FaceSide& side, const math::Bvh<FaceSide>& all) {
    const std::vector<Overlap> overlaps = overlaps_of(side, all);
    std::vector<double> cuts;
    for (const Overlap& each : overlaps) cuts.insert(cuts.end(), {each.begin, each.end});
    std::ranges::sort(cuts);
    std::vector<FaceSide> sides;
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      if (cuts[i] - cuts[i - 1] <= tolerance_) continue;
      sides.clear();
      bool is_first = true;
      for (const auto& [other, begin, end] : overlaps) {
        if (begin > cuts[i - 1] || end < cuts[i]) continue;
        sides.push_back(*other);
        is_first &= other >= &side;
      }
      if (is_first) add_if_sharp(side.at(cuts[i - 1]), side.at(cuts[i]), sides);
    }
  }

  void add_if_sharp(const Vec3d& from, const Vec3d& to, std::span<const FaceSide> sides) {
    // Rounding must not make a flat edge sharper than an angle of 0, nor a right angle than itself.
    constexpr double rounding = 1e-12;
    bool is_sharp = false;
    Vec3d normal{};
    for (const FaceSide& side : sides) {
      normal = normal + side.normal;
      for (const FaceSide* other = sides.data(); other != &side; ++other) {
        is_sharp |= -dot(side.inward, other->inward) < cosine_ - rounding;
      }
    }
    if (!is_sharp) return;
    const double before = creases_.empty() ? 0 : creases_.back().total_length;
    creases_.push_back(
        {from, to, normalized(normal, -sides[0].inward), before + length(to - from)});
  }

  MeshView mesh_;
  double cosine_, tolerance_;
  /// The sides that must be matched with others by where they lie.
  std::vector<FaceSide> loose_;
  std::vector<Crease> creases_;
};

}  // namespace

std::vector<Crease> find_creases(MeshView mesh, double angle, double tolerance) {
  return CreaseFinder(mesh, angle, tolerance).find();
}

}  // namespace headrace::mesh
