#include "mesh/union/boundary.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "base/parallel.hpp"
#include "mesh/contact.hpp"
#include "mesh/face_cutter.hpp"
#include "mesh/groups.hpp"
#include "mesh/mesh_data.hpp"
#include "mesh/union/bodies.hpp"
#include "mesh/union/shim.hpp"

namespace headrace::mesh {
namespace {

/// What lies on the two sides of a piece of the boundary, in the order of UnionBoundary::faces.
enum class Role : std::uint8_t { solid, sheet, baffle, dropped };

struct Piece {
  Index face;
  Role role;
  Polygon corners;
};

/// What trimming a run of faces gives.
struct Trimmings {
  std::vector<Piece> pieces;
  /// Each with the face that it stands on.
  std::vector<std::pair<Index, Shim>> shims;
  /// The faces that meet another.
  std::vector<Index> met;
};

/// Cuts faces into pieces, and finds the role of each.
class Trimmer {
 public:
  /// `roles` has the role that each face has if it meets nothing.
  Trimmer(MeshView mesh, const Bodies& bodies, double tolerance, Contains contains,
          std::span<Role> roles)
      : mesh_(mesh),
        bodies_(bodies),
        tolerance_(tolerance),
        contains_(std::move(contains)),
        roles_(roles) {}

  /// Sets the roles of the faces that stay whole. It drops the others, and gives their pieces.
  Trimmings trim(std::span<const Index> faces) const {
    Trimmings found;
    Pending pending;
    for (const Index f : faces) {
      if (bodies_[bodies_.body_of(f)].tree && mesh_.triangle(f).area() > 0) cut(f, pending, found);
      if (f == faces.back() || pending.probes.size() > 4096)
        classify(std::exchange(pending, {}), found.pieces);
    }
    std::erase_if(found.shims, [&](const auto& on) { return roles_[on.first] != Role::dropped; });
    return found;
  }

 private:
  struct CutFace {
    Index face;
    FaceCutter::Result result;
    bool is_near_cavity;
  };

  /// Each fragment has a probe just in front, and then one just behind.
  struct Pending {
    std::vector<CutFace> faces;
    std::vector<Vec3d> probes;
  };

  /// Whether two faces lie in one plane but for rounding, unlike the sides of the thinnest plate.
  bool are_coplanar(const Triangle& a, const Triangle& b) const {
    const auto height = [&](const Vec3d& p) { return std::abs(dot(p - a.a, a.unit_normal())); };
    return std::max({height(b.a), height(b.b), height(b.c)}) <= 1e-7 * tolerance_;
  }

  FaceCutter::Relation relation_of(Index face, Index other) const {
    const Index body = bodies_.body_of(other);
    const bool is_earlier = other < face;
    if (bodies_[body].is_sheet) return {body, is_earlier, is_earlier, false, false};
    if (bodies_[bodies_.body_of(face)].is_sheet)
      return {.body = body, .is_noted = other < roles_.size()};
    return {body, is_earlier, false,
            is_earlier && are_coplanar(mesh_.triangle(face), mesh_.triangle(other))};
  }

  void cut(Index face, Pending& pending, Trimmings& found) const {
    const Index own = bodies_.body_of(face);
    const bool is_sheet = bodies_[own].is_sheet;
    const Triangle triangle = mesh_.triangle(face);
    std::optional<Aabb> box = triangle.bounds();
    // Nearest centre first, as those bodies are likely to bury the most.
    std::vector<std::pair<double, Index>> near;
    bool is_near_cavity = bodies_[own].is_cavity;
    bodies_.for_each_near(*box, [&, centre = triangle.centroid()](Index body) {
      if ((body == own && !bodies_[own].is_tangled) || (!is_sheet && bodies_[body].is_sheet))
        return;
      const Vec3d offset = bodies_[body].box.centre() - centre;
      near.emplace_back(-dot(offset, offset), body);
      is_near_cavity = is_near_cavity || bodies_[body].is_cavity;
    });
    if (near.empty()) return;
    const bool may_bury = near.size() > 2 && !is_sheet && !is_near_cavity;

    FaceCutter cutter(triangle, tolerance_);
    const Vec3d step = cutter.normal() * tolerance_;
    // One closed solid around a point settles it, unless a cavity takes the point back.
    const auto buries = [&](Index number, const Vec3d& point) {
      const Body& body = bodies_[number];
      return may_bury && body.is_closed && !body.is_tangled &&
             body.box.squared_distance(point + step) == 0 &&
             body.tree->winding_number(point + step) > 0;
    };
    // In a crowd a few bodies bury most of a face, and the others need meet only the rest.
    std::size_t bodies_met = 0;
    for (std::ranges::make_heap(near); !near.empty(); near.pop_back()) {
      std::ranges::pop_heap(near);
      const Index body = near.back().second;
      if (!bodies_[body].box.grown(tolerance_).overlaps(*box)) continue;
      bool is_met = false;
      bodies_[body].tree->for_each_near(*box, [&](Index other) {
        if (other == face || !faces_meet(mesh_, face, other, tolerance_)) return;
        cutter.meet(mesh_.triangle(other), relation_of(face, other));
        is_met = true;
        if (is_sheet || other > face) return;
        if (auto shim = Shim::between(triangle, mesh_.triangle(other), tolerance_)) {
          found.shims.emplace_back(face, std::move(*shim));
        }
      });
      if (!is_met && buries(body, cutter.centre())) box.reset();
      bodies_met += is_met ? 1 : 0;
      if (is_met && bodies_met == 1) found.met.push_back(face);
      if (may_bury && is_met && bodies_met >= 4 && std::has_single_bit(bodies_met))
        box = cutter.narrow(buries);
      if (!box) {
        roles_[face] = Role::dropped;
        return;
      }
    }
    pending.faces.push_back({face, cutter.cut(buries), is_near_cavity});
    for (const auto& fragment : pending.faces.back().result.fragments) {
      pending.probes.insert(pending.probes.end(), {fragment.centre + step, fragment.centre - step});
    }
  }

  Role role_of(const CutFace& cut, const FaceCutter::Fragment& fragment, bool is_solid_ahead,
               bool is_solid_behind) const {
    if (bodies_[bodies_.body_of(cut.face)].is_sheet) {
      if (is_solid_ahead && is_solid_behind) return Role::baffle;
      return fragment.is_covered && is_solid_ahead != is_solid_behind ? Role::dropped : Role::sheet;
    }
    if (is_solid_ahead) return Role::dropped;
    if (is_solid_behind) return Role::solid;
    // With no cavity to have emptied it, it is a flap, whose first side counts, or a plate that is
    // thinner than the step.
    return cut.is_near_cavity || fragment.is_covered ? Role::dropped : Role::sheet;
  }

  void classify(Pending pending, std::vector<Piece>& pieces) const {
    const std::vector<bool> is_inside = contains_(pending.probes);
    std::size_t probe = 0;
    for (CutFace& cut : pending.faces) {
      const std::size_t first = pieces.size();
      bool is_whole = cut.result.is_whole;
      for (FaceCutter::Fragment& fragment : cut.result.fragments) {
        const Role role = role_of(cut, fragment, is_inside[probe], is_inside[probe + 1]);
        probe += 2;
        pieces.push_back({cut.face, role, std::move(fragment.corners)});
        is_whole = is_whole && role == pieces[first].role;
      }
      roles_[cut.face] = is_whole ? pieces[first].role : Role::dropped;
      if (is_whole) pieces.resize(first);
    }
  }

  MeshView mesh_;
  const Bodies& bodies_;
  double tolerance_;
  Contains contains_;
  std::span<Role> roles_;
};

/// Appends what trimming the faces gives.
void trim_on_all_threads(const Trimmer& trimmer, std::span<const Index> faces,
                         std::vector<Trimmings>& trimmings) {
  const std::size_t grain = std::clamp<std::size_t>(faces.size() / 256, 8, 512);
  const std::size_t first = trimmings.size();
  trimmings.resize(first + (faces.size() + grain - 1) / grain);
  parallel_ranges("joining shells", faces.size(), grain, [&](std::size_t begin, std::size_t end) {
    trimmings[first + begin / grain] = trimmer.trim(faces.subspan(begin, end - begin));
  });
}

/// A large shell with a few folds is trimmed only around them: from its seeds, and on to the
/// neighbours of each face that meets another or is buried.
void trim_from_seeds(const Trimmer& trimmer, MeshView mesh, const Body& shell,
                     std::span<const Role> roles, std::vector<Trimmings>& trimmings) {
  std::vector<bool> is_reached(roles.size());
  for (const Index seed : shell.seeds) is_reached[seed] = true;
  for (std::vector<Index> front = shell.seeds; !front.empty();) {
    const std::size_t first = trimmings.size();
    trim_on_all_threads(trimmer, front, trimmings);
    std::erase_if(front,
                  [&](Index f) { return roles[f] == Role::solid && mesh.triangle(f).area() > 0; });
    for (const Trimmings& some : std::span(trimmings).subspan(first)) {
      front.insert(front.end(), some.met.begin(), some.met.end());
    }
    for (const Index face : std::exchange(front, {})) {
      shell.tree->for_each_near(mesh.triangle(face).bounds(), [&](Index other) {
        if (!is_reached[other]) front.push_back(other);
        is_reached[other] = true;
      });
    }
    std::ranges::sort(front);
  }
}

UnionBoundary assemble(MeshView mesh, std::span<const Role> roles,
                       std::span<const Trimmings> trimmings) {
  UnionBoundary result{
      .vertices = {mesh.vertices.begin(), mesh.vertices.end()}, .faces = {}, .origins = {}};
  for (const Role role : {Role::solid, Role::sheet, Role::baffle}) {
    if (role == Role::sheet) result.first_sheet = result.faces.size();
    if (role == Role::baffle) result.first_baffle = result.faces.size();
    for (const Piece& piece :
         trimmings | std::views::transform(&Trimmings::pieces) | std::views::join) {
      if (piece.role != role) continue;
      const auto first = static_cast<Index>(result.vertices.size());
      for (const Vec3d& p : piece.corners) result.vertices.push_back({p.x, p.y, p.z});
      for (Index i = first + 2; i < result.vertices.size(); ++i)
        result.faces.push_back({first, i - 1, i});
      result.origins.resize(result.faces.size(), piece.face);
    }
    for (Index f = 0; f < roles.size(); ++f) {
      if (roles[f] != role || mesh.triangle(f).area() == 0) continue;
      result.faces.push_back(mesh.faces[f]);
      result.origins.push_back(f);
    }
  }
  for (const Trimmings& some : trimmings) {
    for (const auto& [face, shim] : some.shims) shim.add_to(result.vertices, result.shimmed);
  }
  return result;
}

std::optional<UnionBoundary> boundary_of(const Mesh& mesh, std::span<const FaceKind> kinds,
                                         std::span<const Face> caps,
                                         const std::function<Contains()>& inside_test) {
  const auto count = static_cast<Index>(mesh.faces().size());
  std::vector<Face> capped;
  if (!caps.empty()) {
    capped.assign(mesh.faces().begin(), mesh.faces().end());
    capped.insert(capped.end(), caps.begin(), caps.end());
  }
  const MeshView all(mesh.vertices(), caps.empty() ? mesh.faces() : capped);
  const double tolerance = contact_tolerance(mesh.vertices());
  const Bodies bodies(all, kinds, count, mesh.data().is_one_manifold, tolerance);

  std::vector<Role> roles(count, Role::solid);
  for (Index f = 0; f < kinds.size(); ++f)
    roles[f] = kinds[f] == FaceKind::sheet ? Role::sheet : Role::solid;
  const bool is_mixed = std::ranges::adjacent_find(roles, std::not_equal_to()) != roles.end();
  std::vector<Trimmings> trimmings;
  if (bodies.may_meet()) {
    const Trimmer trimmer(all, bodies, tolerance, inside_test(), roles);
    if (bodies[0].seeds.empty()) {
      trim_on_all_threads(trimmer, numbers_below(count), trimmings);
    } else {
      trim_from_seeds(trimmer, all, bodies[0], roles, trimmings);
    }
  }
  if (!is_mixed && std::ranges::count(roles, Role::dropped) == 0) return std::nullopt;
  UnionBoundary boundary = assemble(all, roles, trimmings);
  return boundary.first_baffle == 0 ? std::nullopt : std::optional(std::move(boundary));
}

}  // namespace

std::optional<UnionBoundary> union_boundary(const Mesh& mesh, const Enclosure& enclosure,
                                            const std::function<Contains()>& inside_test) {
  auto boundary = boundary_of(mesh, mesh.data().kinds, enclosure.flat_caps(), inside_test);
  if (boundary && !boundary->shimmed.empty()) {
    const std::span<const Face> solid = enclosure.solid().faces;
    boundary->shimmed.insert(boundary->shimmed.end(), solid.begin(), solid.end());
  }
  return boundary;
}

std::optional<UnionBoundary> union_of_sheets(const Mesh& mesh) {
  return boundary_of(mesh, std::vector(mesh.faces().size(), FaceKind::sheet), {}, [] {
    return [](std::span<const Vec3d> points) { return std::vector<bool>(points.size()); };
  });
}

double union_volume(const Mesh& mesh) {
  const Enclosure enclosure(mesh);
  const MeshView solid = enclosure.solid();
  if (solid.faces.empty()) return 0;
  std::optional<FaceTree> tree;
  const auto boundary = union_boundary(mesh, enclosure, [&] {
    tree.emplace(solid, numbers_below(solid.faces.size()), 0);
    return [&](std::span<const Vec3d> points) {
      std::vector<bool> is_inside;
      for (const Vec3d& point : points) is_inside.push_back(tree->winding_number(point) > 0);
      return is_inside;
    };
  });
  return volume_of(boundary ? boundary->solid() : solid, enclosure.box().centre());
}

}  // namespace headrace::mesh
