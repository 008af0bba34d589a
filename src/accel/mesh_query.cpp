#include "accel/mesh_query.hpp"

#include <algorithm>
#include <bit>

#include "simd/hit_columns.hpp"
#include "simd/rows.hpp"

namespace headrace::accel {
namespace {

using simd::Scratch;
using simd::Subset;

/// The rows whose triangle, by its place in `search`, may be buried where it is closest to them.
Subset may_be_buried(const MeshIndex& index, const TriangleSearch& search, Subset rows,
                     Columns3 points, const std::uint32_t* places, Scratch& scratch) {
  // The lengths are in tolerances. Without the step aside, a probe would graze the next face.
  const auto with_solid_at = [&](Subset some, double aside, double ahead) {
    if (some.count == 0) return some;
    const double unit = index.contact_tolerance();
    const Columns3 probes = scratch.triple(some.count);
    double* const widths = scratch.column(some.count);
    double* const signs = scratch.column(some.count);
    search.kernels().place_probes(search.bvh(), {ahead * unit, aside * unit, unit}, some.count,
                                  some.rows, places, points, probes, widths);
    index.uncut_inside_test().classify(some.count, probes, signs);
    return some.where(scratch, [&](auto i, auto) { return signs[i] > 0 || widths[i] == 0; });
  };
  index.pay_toward_trimming(rows.count);
  rows = with_solid_at(rows, 3, 1);
  std::size_t end = 0;
  rows.each([&](auto, std::size_t row) { end = row + 1; });
  auto* const is_buried = scratch.column<bool>(end);
  std::fill_n(is_buried, end, false);
  // In a sharp crease there is air close to the face, and it widens past the tolerance.
  for (const Subset buried : {with_solid_at(rows, 3, 1.0 / 32), with_solid_at(rows, 96, 1)}) {
    buried.each([&](auto, auto row) { is_buried[row] = true; });
  }
  return rows.where(scratch, [&](auto, auto row) { return is_buried[row]; });
}

/// One call's search of the uncut faces, and what it takes to stand by the results.
class UncutSearch {
 public:
  UncutSearch(const MeshIndex& index, const ClosestQuery& query, std::size_t count, Columns3 points,
              const simd::HitColumns& out)
      : index_(index),
        search_(index.uncut_search()),
        query_(query),
        count_(count),
        points_(points),
        out_(out) {}

  void run() {
    double* const signs = scratch_.column(count_);
    std::copy_n(out_.value, count_, signs);
    const bool has_labels = out_.closest.x != nullptr;
    const simd::DistanceOptions options{
        .precision = query_.precision,
        .closest = scratch_.column<std::uint32_t>(count_),
        .reported = has_labels ? scratch_.column<std::uint32_t>(count_) : nullptr};
    search_.find_closest(options, count_, points_, out_, query_.moved_by);

    // From outside a closed mesh, the closest face is always one that can be seen.
    const bool sees_boundary = query_.has_true_signs && index_.is_closed();
    const Subset measured = Subset::all(count_).where(scratch_, [&](auto, auto row) {
      if (sees_boundary) return signs[row] > 0;
      return index_.has_solid() &&
             !(query_.with_baffles && index_.is_sheet_face(face_at(options.closest[row])));
    });
    redo(doubtful(measured, options.closest), signs, 0, 4);
    if (!has_labels) return;

    // Among triangles that tie, the one that a hit reports may be buried though another is not.
    // And of the flush faces of an open assembly, only trimming tells which is kept.
    const Subset all = Subset::all(count_);
    const auto is_on_cut = [&](auto, auto row) { return is_cut(options.reported[row]); };
    redo(index_.is_closed() ? doubtful(all, options.reported) : all.where(scratch_, is_on_cut),
         signs, 4, simd::HitColumns::member_count);
  }

 private:
  std::uint32_t face_at(std::uint32_t place) const { return search_.bvh().ids[place]; }

  bool is_cut(std::uint32_t place) const {
    return !index_.keeps_whole(face_at(place), query_.with_baffles);
  }

  /// The rows whose triangle trimming cuts, and perhaps where it is closest to them.
  Subset doubtful(Subset rows, const std::uint32_t* places) {
    const auto is_on_cut = [&](auto, auto row) { return is_cut(places[row]); };
    if (index_.is_trimming_known()) rows = rows.where(scratch_, is_on_cut);
    return may_be_buried(index_, search_, rows, points_, places, scratch_)
        .where(scratch_, is_on_cut);
  }

  /// Replaces the hit's members from `first` to `end` with those of the trimmed boundary.
  void redo(Subset rows, const double* signs, int first, int end) {
    if (rows.count == 0) return;
    simd::Members found = simd::members_of(out_);
    for (int i = 0; i < simd::HitColumns::member_count; ++i) {
      found[i] = found[i] != nullptr && i < end ? scratch_.column(rows.count) : nullptr;
    }
    std::fill_n(found[0], simd::padded(rows.count), 1.0);
    rows.each([&](auto i, auto row) { found[0][i] = signs[row]; });
    index_.search(query_.with_baffles)
        .find_closest({query_.precision}, rows.count, rows.gather(points_, scratch_),
                      std::bit_cast<simd::HitColumns>(found), query_.moved_by);
    for (int member = first; member < end; ++member) {
      double* const to = simd::members_of(out_)[member];
      if (to == nullptr || to == out_.leaf) continue;
      rows.each([&](auto i, auto row) { to[row] = found[member][i]; });
    }
  }

  const MeshIndex& index_;
  const TriangleSearch& search_;
  const ClosestQuery& query_;
  std::size_t count_;
  Columns3 points_;
  const simd::HitColumns& out_;
  Scratch scratch_;
};

}  // namespace

void classify(const MeshIndex& index, std::size_t count, Columns3 points, double* signs) {
  if (!index.defers_trimming()) return index.inside_test().classify(count, points, signs);
  index.uncut_inside_test().classify(count, points, signs);
  if (index.is_trimming_known() && !index.has_shims()) return;

  // A point outside may yet lie in a gap that is too narrow to count.
  Scratch scratch;
  const double tolerance = index.contact_tolerance();
  const Subset outside =
      Subset::all(count).where(scratch, [&, box = index.enclosure().box()](auto, auto row) {
        return signs[row] < 0 && box.squared_distance(simd::row_of(points, row)) == 0;
      });
  double* const distances = scratch.column(outside.count);
  std::fill_n(distances, simd::padded(outside.count), 1.0);
  auto* const closest = scratch.column<std::uint32_t>(outside.count);
  const TriangleSearch& solids = index.solid_search();
  solids.find_within(tolerance, outside.count, outside.gather(points, scratch), distances, closest);
  index.pay_toward_trimming(outside.count / 2);
  auto* const places = scratch.column<std::uint32_t>(count);
  const Subset near = outside.where(scratch, [&](auto i, auto row) {
    places[row] = closest[i];
    return distances[i] <= tolerance;
  });
  const Subset in_gaps = may_be_buried(index, solids, near, points, places, scratch);
  if (in_gaps.count == 0) return;
  double* const shimmed = scratch.column(in_gaps.count);
  index.inside_test().classify(in_gaps.count, in_gaps.gather(points, scratch), shimmed);
  in_gaps.each([&](auto i, auto row) { signs[row] = shimmed[i]; });
}

void find_closest(const MeshIndex& index, const ClosestQuery& query, std::size_t count,
                  Columns3 points, const simd::HitColumns& out) {
  if (index.defers_trimming() && !index.is_known_uncut()) {
    return UncutSearch(index, query, count, points, out).run();
  }
  index.search(query.with_baffles)
      .find_closest({query.precision}, count, points, out, query.moved_by);
}

}  // namespace headrace::accel
