#include "accel/mesh_query.hpp"

#include <algorithm>
#include <span>

#include "kernel/closest_triangle.hpp"
#include "simd/hit_columns.hpp"
#include "simd/rows.hpp"

namespace headrace::accel {
namespace {

using kernel::Precision;
using math::Vec3d;
using simd::Scratch;
using simd::Subset;

/// Points in front of a triangle, near where it is closest to a query.
class Probe {
 public:
  Probe(const TriangleSearch& search, std::uint32_t number, const Vec3d& point, double tolerance)
      : tolerance_(tolerance) {
    const auto t =
        math::Triangle::of(search.triangles().vertices, search.triangles().faces[number]);
    project(search.bvh(), t, point, foot_);
    double longest = 0;
    for (int i = 0; i < 3; ++i) {
      const Vec3d side = t[(i + 1) % 3] - t[i];
      const double size = length(side);
      const Vec3d across = cross(foot_.normal, side) * (1 / size);
      inward_ = inward_ + select(dot(foot_.closest - t[i], across) < tolerance, across, Vec3d{});
      longest = std::max(longest, size);
    }
    inward_ = normalized(inward_, Vec3d{});
    room_ = t.area() / longest;
  }

  bool has_area() const { return room_ > 0; }
  /// It lies `aside` from the triangle's edges if there is room, or it would graze the next face.
  /// Both lengths are in tolerances.
  Vec3d at(double aside, double ahead) const {
    if (!has_area()) return foot_.closest;
    return foot_.closest + inward_ * std::min(aside * tolerance_, room_) +
           foot_.normal * (ahead * tolerance_);
  }

 private:
  double tolerance_;
  kernel::Hit<double> foot_;
  Vec3d inward_{};
  double room_;
};

/// The rows whose triangle, of those that `search` has, may be buried where it is closest to them.
Subset may_be_buried(const MeshIndex& index, const TriangleSearch& search, Subset rows,
                     Columns3 points, const std::uint32_t* triangles, Scratch& scratch) {
  const auto with_solid_at = [&](Subset some, double aside, double ahead) {
    if (some.count == 0) return some;
    const Columns3 probes = scratch.triple(some.count);
    auto* const has_area = scratch.column<bool>(some.count);
    some.each([&, tolerance = index.contact_tolerance()](auto i, auto row) {
      const Probe probe(search, triangles[row], simd::row_of(points, row), tolerance);
      simd::set_row(probes, i, probe.at(aside, ahead));
      has_area[i] = probe.has_area();
    });
    double* const signs = scratch.column(some.count);
    index.uncut_inside_test().classify(some.count, probes, signs);
    return some.where(scratch, [&](auto i, auto) { return signs[i] > 0 || !has_area[i]; });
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
      : index_(index), query_(query), count_(count), points_(points), out_(out) {}

  void run() {
    double* const signs = scratch_.column(count_);
    std::copy_n(out_.value, count_, signs);
    const bool has_labels = out_.closest.x != nullptr;
    const simd::DistanceOptions options{
        .precision = query_.precision,
        .closest = scratch_.column<std::uint32_t>(count_),
        .reported = has_labels ? scratch_.column<std::uint32_t>(count_) : nullptr};
    index_.uncut_search().find_closest(options, count_, points_, out_, query_.moved_by);

    // From outside a closed mesh, the closest face is always one that can be seen.
    const bool sees_boundary = query_.has_true_signs && index_.is_closed();
    const Subset measured = Subset::all(count_).where(scratch_, [&](auto, auto row) {
      if (index_.is_sheet_face(options.closest[row]) && query_.with_baffles) return false;
      return index_.has_solid() && !(sees_boundary && signs[row] < 0);
    });
    redo(doubtful(measured, options.closest, false), signs, 0, 4);
    // Among triangles that tie, the one that a hit reports may be buried though another is not.
    if (has_labels) {
      redo(doubtful(Subset::all(count_), options.reported, true), signs, 4,
           simd::HitColumns::member_count);
    }
  }

 private:
  /// With `for_labels`, it matters which of the faces that coincide is kept.
  Subset doubtful(Subset rows, const std::uint32_t* triangles, bool for_labels) {
    const auto is_cut = [&](auto, auto row) {
      return !index_.keeps_whole(triangles[row], query_.with_baffles);
    };
    if (index_.is_trimming_known()) rows = rows.where(scratch_, is_cut);
    auto* const is_doubtful = scratch_.column<bool>(count_);
    const Subset probed = rows.where(scratch_, [&](auto, auto row) {
      return !(is_doubtful[row] = for_labels && index_.is_sheet_face(triangles[row]));
    });
    may_be_buried(index_, index_.uncut_search(), probed, points_, triangles, scratch_)
        .each([&](auto, auto row) { is_doubtful[row] = true; });
    return rows.where(scratch_,
                      [&](auto i, auto row) { return is_doubtful[row] && is_cut(i, row); });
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
  auto* const triangles = scratch.column<std::uint32_t>(count);
  const Subset near = outside.where(scratch, [&](auto i, auto row) {
    triangles[row] = closest[i];
    return distances[i] <= tolerance;
  });
  const Subset in_gaps = may_be_buried(index, solids, near, points, triangles, scratch);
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
