#include <algorithm>
#include <numbers>
#include <span>
#include <unordered_map>
#include <utility>

#include "mesh/repair/shells.hpp"

namespace headrace::mesh {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
/// Incident faces coincide if the angle between them is less than this.
constexpr double least_angle = 1e-4;

/// Where a patch, or a set of them, ends at a non-manifold edge.
struct End {
  Index root;
  IncidentFace incident;
  /// The half-edge's direction once its face is wound as `root` is.
  bool ascends_in_root;
  /// Counter-clockwise about the ascending edge, which is where an ascending face's normal points.
  double angle;
};

void find_ends(const NonManifoldEdge& edge, Survey& survey, const std::vector<bool>& flipped,
               std::vector<End>& ends) {
  ends.clear();
  for (IncidentFace incident : std::span(survey.incident_faces).subspan(edge.first, edge.count)) {
    incident.ascends = incident.ascends != flipped[incident.face];
    const auto place = survey.patches.find(incident.face);
    ends.push_back({place.root, incident, incident.ascends != place.turned, 0});
  }
}

void compute_angles(const MeshArrays& mesh, const NonManifoldEdge& edge, std::vector<End>& ends) {
  const auto from_low = [&](Index v) {
    return to_vec3(mesh.vertices[v]) - to_vec3(mesh.vertices[edge.low]);
  };
  const Vec3d axis = normalized(from_low(edge.high), Vec3d{});
  const Vec3d y = cross(axis, from_low(ends[0].incident.opposite));
  const Vec3d x = cross(y, axis);
  for (End& end : ends) {
    const Vec3d opposite = from_low(end.incident.opposite);
    end.angle = std::atan2(dot(opposite, y), dot(opposite, x));
  }
}

/// Marks the faces at non-manifold edges whose patch has over a fifth of its border free, as a fin
/// has. The end of a pipe has too, but it surrounds a space that is deep for its seam.
std::vector<bool> dangling_faces(const MeshArrays& mesh, Survey& survey,
                                 std::span<const IncidentFace> free) {
  struct Patch {
    std::int64_t lead_of_free = 0;
    double seam = 0, area = 0;
    Vec3d vector_area{};
  };
  std::unordered_map<Index, Patch> patches;
  const auto patch_of = [&](const IncidentFace& one) -> Patch& {
    return patches[survey.patches.find(one.face).root];
  };
  for (const IncidentFace& one : free) patch_of(one).lead_of_free += 4;
  for (const NonManifoldEdge& edge : survey.non_manifold) {
    for (const IncidentFace& one :
         std::span(survey.incident_faces).subspan(edge.first, edge.count)) {
      --patch_of(one).lead_of_free;
      patch_of(one).seam +=
          length(to_vec3(mesh.vertices[edge.high]) - to_vec3(mesh.vertices[edge.low]));
    }
  }
  for (Index f = 0; f < mesh.faces.size() && !free.empty(); ++f) {
    const Vec3d area = Triangle::of(mesh.vertices, mesh.faces[f]).vector_area();
    Patch& patch = patches[survey.patches.find(f).root];
    patch.area += length(area);
    patch.vector_area = patch.vector_area + area;
  }
  std::vector<bool> dangles(mesh.faces.size());
  for (const IncidentFace& one : survey.incident_faces) {
    const Patch& patch = patch_of(one);
    const bool is_deep =
        2 * length(patch.vector_area) < patch.area && 10 * patch.area > patch.seam * patch.seam;
    dangles[one.face] = patch.lead_of_free > 0 && !is_deep;
  }
  return dangles;
}

/// Finds the winding of solids that touch from their shapes alone.
///
/// Two incident faces that coincide are the sides of a wall, so they run opposite ways. The others
/// are skin. Around an edge, skin faces lead into the solid and out by turns, with every wall
/// inside. Solids that overlap contradict this, or get a negative volume, and are left as they are.
class TouchingWinder {
 public:
  TouchingWinder(MeshArrays& mesh, Survey& survey, const std::vector<bool>& dangles,
                 std::vector<bool>& flipped)
      : mesh_(mesh),
        survey_(survey),
        dangles_(dangles),
        flipped_(flipped),
        outward_(static_cast<Index>(mesh.faces.size())),
        clusters_(mesh.faces.size()),
        ties_(mesh.faces.size() + 1),
        roles_(mesh.faces.size()) {}

  void run() {
    for (const NonManifoldEdge& edge : survey_.non_manifold) {
      find_ends(edge, survey_, flipped_, ends_);
      for (const End& end : ends_) clusters_.join(end.root, ends_[0].root);
    }
    for (std::size_t i = 0; i < survey_.non_manifold.size(); ++i) {
      tick("repairing", i, survey_.non_manifold.size());
      tie(survey_.non_manifold[i]);
    }
    if (std::ranges::any_of(findings_, [](auto& entry) { return entry.second.is_miswound(); })) {
      rewind();
    }
  }

 private:
  enum Role : std::uint8_t { skin = 1, wall = 2 };

  /// What is known of one cluster: the patches that non-manifold edges connect.
  struct Findings {
    bool is_unbalanced = false;
    bool has_wall = false;
    bool has_wall_wound_alike = false;
    bool has_wall_at_skin = false;
    bool has_patch_in_both_roles = false;
    bool has_contradiction = false;
    double volume = 0;

    /// With every edge balanced the winding may be right, so overruling it needs more evidence.
    bool is_miswound() const {
      return !has_contradiction && has_wall == has_wall_at_skin &&
             (is_unbalanced || (has_wall_wound_alike && !has_patch_in_both_roles));
    }
  };

  void tie(const NonManifoldEdge& edge) {
    find_ends(edge, survey_, flipped_, ends_);
    std::erase_if(ends_, [&](const End& end) { return dangles_[end.incident.face]; });
    // An odd count means that a face is missing, at a hole.
    if (ends_.empty() || ends_.size() % 2 == 1) return;
    compute_angles(mesh_, edge, ends_);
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
      require(ties_.join(a.root, b.root, a.incident.ascends == b.incident.ascends));
    };
    const End* last_skin = nullptr;
    for (std::ptrdiff_t i = 0; i < count; ++i) last_skin = is_skin(i) ? &at(i) : last_skin;
    int balance = 0;
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      const End& end = at(i);
      balance += end.incident.ascends ? 1 : -1;
      roles_[end.root] |= is_skin(i) ? skin : wall;
      found.has_patch_in_both_roles |= roles_[end.root] == (skin | wall);
      if (is_skin(i)) tie_opposite(end, *std::exchange(last_skin, &end));
      if (!lies_on_next(i)) continue;
      require(!lies_on_next(i + 1));
      tie_opposite(end, at(i + 1));
      found.has_wall = true;
      found.has_wall_wound_alike |= end.incident.ascends == at(i + 1).incident.ascends;
      if (last_skin == nullptr) continue;
      require(ties_.join(last_skin->root, outward_, last_skin->incident.ascends));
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
      if (place.turned != (lead_of(cluster, place) < 0)) flip(mesh_, f, flipped_);
    });
  }

  MeshArrays& mesh_;
  Survey& survey_;
  const std::vector<bool>& dangles_;
  std::vector<bool>& flipped_;
  /// A member of `ties_` that stands for any patch that is wound outward.
  Index outward_;
  // These three are indexed by the root faces of patches.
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
        ends[kept - 1].ascends_in_root != end.ascends_in_root) {
      --kept;
    } else {
      ends[kept++] = end;
    }
  }
  ends.resize(kept);
}

/// Joins the patches that end at non-manifold edges, two by two.
class EndPairer {
 public:
  EndPairer(const MeshArrays& mesh, ParityForest& patches, const std::vector<bool>& dangles)
      : mesh_(mesh), patches_(patches), dangles_(dangles) {}

  /// Uses up `ends`.
  void pair(const NonManifoldEdge& edge, std::vector<End>& ends) {
    constexpr std::size_t most_ends_to_weigh = 16;
    if (ends.size() > most_ends_to_weigh) {
      for (const End& end : ends) patches_.join(ends[0].incident.face, end.incident.face);
      return;
    }
    if (ends.size() > 2) compute_angles(mesh_, edge, ends);
    const auto firm =
        std::ranges::count_if(ends, [&](auto& end) { return !dangles_[end.incident.face]; });
    has_sheet_ = ends.size() % 2 == 1 || firm < std::ssize(ends);
    has_firm_pair_ = firm >= 2;
    is_balanced_ =
        2 * std::ranges::count_if(ends, [](auto& end) { return end.incident.ascends; }) ==
        std::ssize(ends);
    while (ends.size() >= 2) {
      std::pair best{ends.begin(), ends.begin() + 1};
      for (auto a = ends.begin(); a != ends.end(); ++a) {
        for (auto b = a + 1; b != ends.end(); ++b) {
          if (cost_of(*a, *b) < cost_of(*best.first, *best.second)) best = {a, b};
        }
      }
      const auto [a, b] = best;
      patches_.join(a->incident.face, b->incident.face, a->incident.ascends == b->incident.ascends);
      ends.erase(b);
      ends.erase(a);
    }
  }

 private:
  /// Among solids, the best pair agrees in winding and has the thinnest wedge of solid between its
  /// faces. Past a sheet, a surface goes straight on. Faces that coincide belong to two solids.
  double cost_of(const End& a, const End& b) const {
    const double behind = a.incident.ascends ? a.angle - b.angle : b.angle - a.angle;
    const double wedge = behind - full_turn * std::floor(behind / full_turn);
    const double coincidence = std::min(wedge, full_turn - wedge) < least_angle ? 4 * full_turn : 0;
    const bool clashes = a.incident.ascends == b.incident.ascends;
    if (!has_sheet_)
      return wedge + coincidence + (clashes ? (is_balanced_ ? 8 : 2) * full_turn : 0);
    const int dangling = int{dangles_[a.incident.face]} + int{dangles_[b.incident.face]};
    return std::abs(wedge - full_turn / 2) + coincidence + (clashes ? 0.1 : 0) +
           (has_firm_pair_ ? dangling * full_turn : 0);
  }

  const MeshArrays& mesh_;
  ParityForest& patches_;
  const std::vector<bool>& dangles_;
  // Of the edge at hand.
  bool has_sheet_ = false;
  bool has_firm_pair_ = false;
  bool is_balanced_ = false;
};

}  // namespace

void join_at_non_manifold_edges(MeshArrays& mesh, Survey& survey, std::vector<bool>& flipped,
                                std::vector<IncidentFace>& free) {
  const std::vector<bool> dangles = dangling_faces(mesh, survey, free);
  TouchingWinder(mesh, survey, dangles, flipped).run();
  EndPairer pairer(mesh, survey.patches, dangles);
  std::vector<End> ends;
  const auto for_unpaired_ends = [&](const auto& visit) {
    for (std::size_t i = 0; i < survey.non_manifold.size(); ++i) {
      tick("repairing", i, survey.non_manifold.size());
      find_ends(survey.non_manifold[i], survey, flipped, ends);
      drop_paired_ends(ends);
      visit(survey.non_manifold[i]);
    }
  };
  // One choice settles a whole seam, so the edges that leave no choice go first.
  for_unpaired_ends([&](const NonManifoldEdge& edge) {
    if (ends.size() <= 2) pairer.pair(edge, ends);
  });
  for_unpaired_ends([&](const NonManifoldEdge& edge) { pairer.pair(edge, ends); });
  for_unpaired_ends([&](const NonManifoldEdge&) {
    for (const End& end : ends) free.push_back(end.incident);
  });
}

}  // namespace headrace::mesh
