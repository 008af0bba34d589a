#include <algorithm>
#include <limits>
#include <optional>
#include <tuple>

#include "base/fail.hpp"
#include "mesh/arrays.hpp"
#include "mesh/repair/copies.hpp"
#include "mesh/repair/gaps.hpp"
#include "mesh/repair/shells.hpp"

namespace headrace::mesh {
namespace {

/// Whether the area is lost in the rounding of the edges. A sliver, however thin, has more area.
bool is_degenerate(const Triangle& t) {
  constexpr double noise = 2 * std::numeric_limits<double>::epsilon();
  const Vec3d u = t.b - t.a;
  const Vec3d v = t.c - t.a;
  const Vec3d normal = cross(u, v);
  return dot(normal, normal) <= noise * noise * dot(u, u) * dot(v, v);
}

class Repairer {
 public:
  explicit Repairer(Draft& draft) : draft_(draft), mesh_(draft.arrays) {}

  void run() {
    if (!draft_.polygons.empty() && survey().may_have_copies &&
        cut_copies_alike(mesh_, draft_.polygons)) {
      survey_.reset();
    }
    drop_collapsed_faces();
    close_gaps();
    const bool had_copies = survey().may_have_copies;
    drop_copied_faces();
    drop_degenerate_faces_and_stitch();
    // Stitching cuts two copies of a surface alike.
    if (counts_.t_junctions > 0) drop_copied_faces();
    if (mesh_.faces.empty()) {
      fail("{}: the mesh has no area: every face is a line or a point", draft_.source);
    }

    const Orientation orientation = orient(mesh_, survey(), copies_.two_sided);
    // A wall whose two sides were wound alike was taken for an overlap until they were flipped.
    if (had_copies && orientation.flipped_faces > 0) drop_copied_faces();
    if (survey_ && !survey_->may_have_copies) {
      draft_.topology = {survey_->open.empty() && !survey_->is_non_orientable,
                         survey_->patches.is_one_set()};
    } else {
      draft_.topology = topology_of(mesh_);
    }
    report(orientation);
    if (!draft_.repairs.empty()) drop_unused_vertices(mesh_);
  }

 private:
  /// The survey is made again only after a step has changed the faces.
  Survey& survey() {
    if (!survey_) survey_.emplace(mesh_);
    return *survey_;
  }

  template <class Test>
  std::size_t drop_where(const Test& test) {
    if (std::none_of(mesh_.faces.begin(), mesh_.faces.end(), test)) return 0;
    std::vector<bool> drop(mesh_.faces.size());
    for (std::size_t f = 0; f < drop.size(); ++f) drop[f] = test(mesh_.faces[f]);
    survey_.reset();
    return drop_faces(mesh_, drop);
  }

  void drop_collapsed_faces() { counts_.zero_area += drop_where(repeats_a_vertex); }

  void drop_copied_faces() {
    if (!survey().may_have_copies) return;
    DroppedCopies dropped = drop_copies(mesh_);
    survey_.reset();
    copies_.duplicates += dropped.duplicates;
    copies_.buried += dropped.buried;
    if (!dropped.two_sided.empty()) copies_.two_sided = std::move(dropped.two_sided);
  }

  /// Runs `step`, and takes it back if the mesh is open after it.
  template <class Step>
  void keep_only_if_closed(const Step& step) {
    auto state = std::tie(mesh_.faces, mesh_.face_parts, mesh_.source_faces, counts_);
    auto before = std::apply([](const auto&... items) { return std::tuple(items...); }, state);
    step();
    if (survey().open.empty() && !mesh_.faces.empty()) return;
    state = std::move(before);
    survey_.reset();
  }

  bool weld(double tolerance, bool gently) {
    const std::size_t count = weld_near_vertices(mesh_, survey().open, tolerance, gently);
    if (count == 0) return false;
    counts_.welded += count;
    survey_.reset();
    drop_collapsed_faces();
    return true;
  }

  void close_gaps() {
    // Gaps that are just within the tolerance suggest others just beyond it.
    constexpr double wide = 16;
    constexpr double widest = 256;
    for (double widening = 1; widening <= widest && !survey().open.empty(); widening *= 4) {
      const double tolerance = gap_tolerance(mesh_.vertices, widening);
      if (!weld(tolerance, true)) break;
      widening_ = widening;
      if (widening >= wide) unwelded_noise_ = wide * tolerance;
    }
    if (survey().open.empty()) return;
    // Open edges shorter than the tolerance are either real detail or noise. If collapsing them
    // closes the mesh, they were noise.
    const double tolerance = gap_tolerance(mesh_.vertices, widening_);
    const bool has_short_edge = std::ranges::any_of(
        survey().open, [&](OpenHalfEdge half) { return length(half.step(mesh_)) < 4 * tolerance; });
    if (has_short_edge) keep_only_if_closed([&] { weld(tolerance, false); });
  }

  /// A degenerate face in a closed mesh plugs a T-junction, which needs stitching once it is gone.
  void drop_degenerate_faces_and_stitch() {
    const auto degenerate = [&](const Face& face) {
      return is_degenerate(Triangle::of(mesh_.vertices, face));
    };
    const auto step = [&] {
      counts_.zero_area += drop_where(degenerate);
      if (survey().open.empty()) return;
      counts_.t_junctions = stitch_t_junctions(
          mesh_, survey().open, gap_tolerance(mesh_.vertices, widening_), unwelded_noise_);
      if (counts_.t_junctions > 0) survey_.reset();
    };
    if (!survey().open.empty() || std::ranges::all_of(mesh_.faces, degenerate)) {
      step();
    } else if (std::ranges::any_of(mesh_.faces, degenerate)) {
      keep_only_if_closed(step);
    }
  }

  void report(const Orientation& orientation) {
    std::string done;
    const auto note = [&](const char* kind, std::size_t count, std::string_view verb,
                          std::string_view one, std::string_view many) {
      if (count == 0) return;
      draft_.repairs.push_back({kind, static_cast<std::int64_t>(count)});
      done +=
          fmt::format("{}{} {} {}", done.empty() ? "" : ", ", verb, count, count == 1 ? one : many);
    };
    note("welded_vertices", counts_.welded, "welded", "nearby vertex", "nearby vertices");
    note("zero_area_faces", counts_.zero_area, "dropped", "zero-area face", "zero-area faces");
    note("duplicate_faces", copies_.duplicates, "dropped", "duplicate face", "duplicate faces");
    note("buried_faces", copies_.buried, "dropped", "", "faces buried between touching solids");
    note("t_junctions", counts_.t_junctions, "stitched", "T-junction", "T-junctions");
    note("flipped_faces", orientation.flipped_faces, "flipped", "face", "faces");
    if (!done.empty()) {
      draft_.warnings.push_back(fmt::format("{}: repaired the mesh: {}", draft_.source, done));
    }
    if (!orientation.certain) {
      draft_.warnings.push_back(fmt::format(
          "{}: too many shells overlap to tell which are cavities, so their winding is trusted",
          draft_.source));
    }
  }

  Draft& draft_;
  MeshArrays& mesh_;
  std::optional<Survey> survey_;
  /// How far the tolerance had to be widened for the gaps that were found.
  double widening_ = 1;
  /// How far apart vertices may still be that are really one.
  double unwelded_noise_ = 0;
  struct {
    std::size_t welded = 0, zero_area = 0, t_junctions = 0;
  } counts_;
  DroppedCopies copies_;
};

}  // namespace

void repair(Draft& draft) { Repairer(draft).run(); }

}  // namespace headrace::mesh
