#include <algorithm>
#include <numbers>
#include <span>
#include <unordered_map>
#include <utility>

#include "mesh/repair/shells.hpp"

namespace headrace::mesh {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
/// Wings that are closer than this lie on each other.
constexpr double least_angle = 1e-4;

/// Where a patch, or a set of them, ends at a junction.
struct End {
  Index root;
  Wing wing;
  /// Its direction once the face agrees with `root`.
  bool rises_in_root;
  /// Counter-clockwise about the rising edge, which is where a rising wing's normal points.
  double angle;
};

void find_ends(const Junction& junction, Survey& survey, const std::vector<bool>& turned,
               std::vector<End>& ends) {
  ends.clear();
  for (Wing wing : std::span(survey.wings).subspan(junction.first, junction.count)) {
    wing.rises = wing.rises != turned[wing.face];
    const auto place = survey.patches.find(wing.face);
    ends.push_back({place.root, wing, wing.rises != place.turned, 0});
  }
}

void measure_angles(const MeshArrays& mesh, const Junction& junction, std::vector<End>& ends) {
  const auto from_low = [&](Index v) {
    return to_vec3(mesh.vertices[v]) - to_vec3(mesh.vertices[junction.low]);
  };
  const Vec3d axis = normalized(from_low(junction.high), Vec3d{});
  const Vec3d y = cross(axis, from_low(ends[0].wing.tip));
  const Vec3d x = cross(y, axis);
  for (End& end : ends) {
    const Vec3d tip = from_low(end.wing.tip);
    end.angle = std::atan2(dot(tip, y), dot(tip, x));
  }
}

/// Finds the winding of solids that touch from their shapes alone.
///
/// Two wings that lie on each other are the sides of a wall, so they run opposite ways. The other
/// wings are skin. Round an edge they lead into the solid and out by turns, with every wall inside.
/// Solids that overlap contradict this, or come out with a negative volume, and are let be.
class TouchingWinder {
 public:
  TouchingWinder(MeshArrays& mesh, Survey& survey, std::vector<bool>& turned)
      : mesh_(mesh),
        survey_(survey),
        turned_(turned),
        outward_(static_cast<Index>(mesh.faces.size())),
        clusters_(mesh.faces.size()),
        ties_(mesh.faces.size() + 1),
        roles_(mesh.faces.size()) {}

  void run() {
    for (const Junction& junction : survey_.junctions) {
      find_ends(junction, survey_, turned_, ends_);
      for (const End& end : ends_) clusters_.join(end.root, ends_[0].root);
    }
    for (std::size_t i = 0; i < survey_.junctions.size(); ++i) {
      tick("repairing", i, survey_.junctions.size());
      // At a hole, a wing is missing.
      if (survey_.junctions[i].count % 2 == 0) tie(survey_.junctions[i]);
    }
    if (std::ranges::any_of(findings_, [](auto& entry) { return entry.second.is_miswound(); })) {
      rewind();
    }
  }

 private:
  enum Role : std::uint8_t { skin = 1, wall = 2 };

  /// About the patches that junctions connect.
  struct Findings {
    bool is_unbalanced = false;
    bool has_wall = false;
    bool has_wall_wound_alike = false;
    bool has_wall_at_skin = false;
    bool has_patch_in_both_roles = false;
    bool has_contradiction = false;
    double volume = 0;

    /// Without an unbalanced edge the winding may be right, so it takes more to overrule it.
    bool is_miswound() const {
      return !has_contradiction && has_wall == has_wall_at_skin &&
             (is_unbalanced || (has_wall_wound_alike && !has_patch_in_both_roles));
    }
  };

  void tie(const Junction& junction) {
    find_ends(junction, survey_, turned_, ends_);
    measure_angles(mesh_, junction, ends_);
    std::ranges::stable_sort(ends_, {}, &End::angle);
    const auto count = std::ssize(ends_);
    const auto at = [&](std::ptrdiff_t i) -> const End& { return ends_[(i + count) % count]; };
    const auto lies_on_next = [&](std::ptrdiff_t i) {
      return std::abs(std::remainder(at(i + 1).angle - at(i).angle, full_turn)) < least_angle;
    };
    const auto is_skin = [&](std::ptrdiff_t i) { return !lies_on_next(i - 1) && !lies_on_next(i); };

    Findings& found = findings_[clusters_.find(ends_[0].root).root];
    const auto require = [&](bool holds) { found.has_contradiction |= !holds; };
    const auto tie_opposite = [&](const End& a, const End& b) {
      require(ties_.join(a.root, b.root, a.wing.rises == b.wing.rises));
    };
    const End* last_skin = nullptr;
    for (std::ptrdiff_t i = 0; i < count; ++i) last_skin = is_skin(i) ? &at(i) : last_skin;
    int balance = 0;
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      const End& end = at(i);
      balance += end.wing.rises ? 1 : -1;
      roles_[end.root] |= is_skin(i) ? skin : wall;
      found.has_patch_in_both_roles |= roles_[end.root] == (skin | wall);
      if (is_skin(i)) tie_opposite(end, *std::exchange(last_skin, &end));
      if (!lies_on_next(i)) continue;
      require(!lies_on_next(i + 1));
      tie_opposite(end, at(i + 1));
      found.has_wall = true;
      found.has_wall_wound_alike |= end.wing.rises == at(i + 1).wing.rises;
      if (last_skin == nullptr) continue;
      require(ties_.join(last_skin->root, outward_, last_skin->wing.rises));
      found.has_wall_at_skin = true;
    }
    found.is_unbalanced |= balance != 0;
  }

  /// Calls `visit(face, cluster, Findings, place in the ties)` for the faces of miswound clusters.
  template <class Visit>
  void for_each_miswound(const Visit& visit) {
    for (Index f = 0; f < mesh_.faces.size(); ++f) {
      const Index patch = survey_.patches.find(f).root;
      const auto found = findings_.find(clusters_.find(patch).root);
      if (found == findings_.end() || !found->second.is_miswound()) continue;
      visit(f, found->first, found->second, ties_.find(patch));
    }
  }

  /// Each cluster's patches that are tied together keep the winding of most of their area, so that
  /// a cavity stays one.
  void rewind() {
    const ParityForest::Place outward = ties_.find(outward_);
    std::vector<double> leads(mesh_.faces.size());
    std::unordered_map<Index, double> skin_leads;
    const auto lead_of = [&](Index cluster, ParityForest::Place place) -> double& {
      return place.root == outward.root ? skin_leads[cluster] : leads[place.root];
    };
    for_each_miswound([&](Index f, Index cluster, Findings& found, ParityForest::Place place) {
      const auto triangle = Triangle::of(mesh_.vertices, mesh_.faces[f]);
      lead_of(cluster, place) += place.turned ? -triangle.area() : triangle.area();
      const double volume = triangle.volume(to_vec3(mesh_.vertices[mesh_.faces[cluster][0]]));
      found.volume += place.turned == outward.turned ? volume : -volume;
    });
    for_each_miswound([&](Index f, Index cluster, Findings& found, ParityForest::Place place) {
      if (found.has_wall && found.volume <= 0) return;
      if (place.turned != (lead_of(cluster, place) < 0)) turn_over(mesh_, f, turned_);
    });
  }

  MeshArrays& mesh_;
  Survey& survey_;
  std::vector<bool>& turned_;
  /// A member of `ties_` that stands for any patch that is wound outward.
  Index outward_;
  // These three are of patches, by their roots.
  ParityForest clusters_;
  ParityForest ties_;
  std::vector<std::uint8_t> roles_;
  std::unordered_map<Index, Findings> findings_;
  std::vector<End> ends_;
};

/// Keeps the ends that no other end of the same shell runs back against.
void drop_paired_ends(std::vector<End>& ends) {
  std::ranges::stable_sort(ends, {}, &End::root);
  std::size_t kept = 0;
  for (const End end : ends) {
    if (kept > 0 && ends[kept - 1].root == end.root &&
        ends[kept - 1].rises_in_root != end.rises_in_root) {
      --kept;
    } else {
      ends[kept++] = end;
    }
  }
  ends.resize(kept);
}

/// The best pair agrees in winding and has the thinnest wedge of solid between its faces. Faces
/// that coincide belong to two solids.
double pairing_cost(const End& a, const End& b) {
  const double behind = a.wing.rises ? a.angle - b.angle : b.angle - a.angle;
  const double wedge = behind - full_turn * std::floor(behind / full_turn);
  const bool coincide = std::min(wedge, full_turn - wedge) < least_angle;
  return wedge + (coincide ? 4 * full_turn : 0) +
         (a.wing.rises == b.wing.rises ? 2 * full_turn : 0);
}

/// Joins the patches that end at one non-manifold edge, two by two, and uses up `ends`.
void pair_ends(const MeshArrays& mesh, const Junction& junction, std::vector<End>& ends,
               ParityForest& patches) {
  constexpr std::size_t most_ends_to_weigh = 16;
  if (ends.size() > most_ends_to_weigh) {
    for (const End& end : ends) patches.join(ends[0].wing.face, end.wing.face);
    return;
  }
  if (ends.size() > 2) measure_angles(mesh, junction, ends);
  while (ends.size() >= 2) {
    std::pair best{ends.begin(), ends.begin() + 1};
    for (auto a = ends.begin(); a != ends.end(); ++a) {
      for (auto b = a + 1; b != ends.end(); ++b) {
        if (pairing_cost(*a, *b) < pairing_cost(*best.first, *best.second)) best = {a, b};
      }
    }
    const auto [a, b] = best;
    patches.join(a->wing.face, b->wing.face, a->wing.rises == b->wing.rises);
    ends.erase(b);
    ends.erase(a);
  }
}

}  // namespace

void join_at_junctions(MeshArrays& mesh, Survey& survey, std::vector<bool>& turned) {
  TouchingWinder(mesh, survey, turned).run();
  std::vector<End> ends;
  // One choice settles a whole seam, so the edges that leave no choice go first.
  for (const bool may_choose : {false, true}) {
    for (std::size_t i = 0; i < survey.junctions.size(); ++i) {
      tick("repairing", i, survey.junctions.size());
      find_ends(survey.junctions[i], survey, turned, ends);
      drop_paired_ends(ends);
      if (ends.size() <= 2 || may_choose)
        pair_ends(mesh, survey.junctions[i], ends, survey.patches);
    }
  }
}

}  // namespace headrace::mesh
