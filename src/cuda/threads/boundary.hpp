#pragma once

#include "cuda/threads/candidate.hpp"
#include "cuda/threads/criteria.hpp"

// One candidate of a sample::BoundaryPlan.

namespace headrace::cuda {

struct FacePoint {
  Vec3d point, normal;
  double density;
};

HEADRACE_KERNEL FacePoint on_triangles(const FaceView& face, const Vec3d& uniform) {
  const kernel::SurfaceView& surface = face.triangles;
  const std::uint32_t word = kernel::SurfaceView::word_of(uniform.x);
  const kernel::Corners corners = surface.pick(word, surface.guess(word)).corners;
  const Vec3d a = surface.vertices[corners.vertex[0]];
  const Vec3d ab = surface.vertices[corners.vertex[1]] - a;
  const Vec3d ac = surface.vertices[corners.vertex[2]] - a;
  return {kernel::on_triangle(a, ab, ac, uniform.y, uniform.z), kernel::unit_normal(ab, ac),
          face.area};
}

HEADRACE_KERNEL FacePoint on_patch(const Row& row, const FaceView& face, const Vec3d& uniform) {
  const auto around_u = math::on_unit_circle(uniform.x);
  const auto around_v = math::on_unit_circle(uniform.y);
  constexpr std::uint32_t own_count = 6;
  const double own[own_count] = {uniform.x,  uniform.y,  around_u.x,
                                 around_u.y, around_v.x, around_v.y};
  const Operands out = row.run(face.patch, [&](std::uint32_t i) {
    return i < own_count ? own[i] : row.parameters[i - own_count];
  });
  return {{out(0), out(1), out(2)}, {out(3), out(4), out(5)}, out(6)};
}

/// Where the shape puts the face.
HEADRACE_ROUTINE FacePoint on_face(const Row& row, const FaceView& face, const Vec3d& uniform) {
  FacePoint own = face.patch.instruction_count == 0 ? on_triangles(face, uniform)
                                                    : on_patch(row, face, uniform);
  const LeafView& leaf = row.body.leaves[face.leaf];
  if (leaf.placement.size > 0) {
    const Placement placement = Placement::from(row.evaluate(leaf.placement));
    own.point = placement.apply(own.point);
    own.normal = placement.turn(own.normal);
    for (int power = 1; power < row.body.dims; ++power) own.density *= placement.scale;
  }
  if (!is_present(row, leaf)) own.density = 0;
  return own;
}

/// Also sets the row's parameters.
template <bool is_plain>
HEADRACE_KERNEL Candidate draw_boundary(const Row& row, const Job& job, std::uint64_t index) {
  const BoundaryView& plan = job.plan.boundary;
  Uniforms uniform(job.stream, index);
  Vec3d place{uniform(0), uniform(1), uniform(2)};
  if constexpr (is_plain) {
    const FacePoint own = on_triangles(plan.faces[0], place);
    return {own.point, Verdict::keep, own.normal};
  } else {
    draw_parameters(row, uniform, 3);
    const std::uint32_t chosen = plan.is_one_whole_face ? 0 : plan.chooser.choose(place.x);
    const PieceView& piece = plan.pieces[chosen];
    if (!plan.is_one_whole_face) {
      const math::Vec2<double> moved = plan.chooser.place(chosen, piece, place);
      place = {moved.x, moved.y, place.z};
    }
    const FaceView& face = plan.faces[piece.face];
    const FacePoint own = on_face(row, face, place);
    const bool is_full =
        plan.all_even || uniform(job.plan.last_column) < own.density / face.peak_density;
    const Verdict known = plan.exposure.is_decisive == nullptr ? Verdict::keep : piece.verdict;
    return {own.point, is_full ? known : Verdict::drop, own.normal, face.leaf};
  }
}

/// Whether the leaf has a face of its own at the point, which has the points `across` either side.
HEADRACE_ROUTINE bool has_face_at(const Row& row, const LeafView& leaf, const Vec3d& point,
                                  const Vec3d& across) {
  if (!is_present(row, leaf)) return false;
  const double tolerance = row.body.tolerance;
  const bool is_patch = leaf.kind == LeafView::Kind::open_patch;
  if (is_patch || leaf.outline.size > 0) {
    const Vec3d local = leaf.placement.size == 0
                            ? point
                            : Placement::from(row.evaluate(leaf.placement)).undo(point);
    const Field depth = is_patch ? mesh_field(*leaf.solid, local, {.known_sign = -1})
                                 : form_field(row, kernel::Form::box, leaf.outline, local);
    if (!(depth.value * leaf.scale >= -tolerance)) return false;
    if (is_patch) return true;
  }
  if (leaf.kind == LeafView::Kind::primitive &&
      math::abs(leaf_field(row, leaf, point, {}).value) > kernel::coincidence_reach(tolerance)) {
    return false;
  }
  const auto holds = [&](const Vec3d& probe) {
    return leaf_field(row, leaf, probe, {.sign_only = true}).value > 0;
  };
  return holds(point - across) != holds(point + across);
}

/// As sample::Exposure decides.
HEADRACE_KERNEL Verdict exposure_of(const Row& row, const ExposureView& exposure,
                                    const Candidate& candidate) {
  const BodyView& body = row.body;
  const Vec3d across = candidate.normal * body.tolerance;
  bool is_inside_ahead = false;
  if (!body.is_sheets) {
    const Query behind{.sign_only = true, .behind = body.leaves + candidate.leaf};
    const bool is_inside_behind = exposure.is_decisive[candidate.leaf] != 0
                                      ? !body.is_negated
                                      : body_field(row, candidate.point - across, behind).value > 0;
    is_inside_ahead = body_field(row, candidate.point + across, {.sign_only = true}).value > 0;
    if (is_inside_behind == is_inside_ahead) return Verdict::drop;
  }
  const auto owns = [&](std::uint32_t leaf) {
    return leaf < candidate.leaf && has_face_at(row, body.leaves[leaf], candidate.point, across);
  };
  if (any_item_at(row, exposure.outlines, candidate.point, owns)) return Verdict::drop;
  return is_inside_ahead ? Verdict::keep_turned : Verdict::keep;
}

HEADRACE_KERNEL Vec3d outward(const Vec3d& normal, bool is_turned) {
  return is_turned ? Vec3d{} - normal : normal;
}

HEADRACE_KERNEL Verdict judge_boundary(const Row& row, const Job& job, std::uint64_t index) {
  const Candidate candidate = draw_boundary<false>(row, job, index);
  const Verdict verdict = candidate.verdict == Verdict::test_each
                              ? exposure_of(row, job.plan.boundary.exposure, candidate)
                              : candidate.verdict;
  if (verdict == Verdict::drop) return verdict;
  const Field facing{0, outward(candidate.normal, verdict == Verdict::keep_turned)};
  return meets(row, job.plan.criteria, candidate.point, facing, true) ? verdict : Verdict::drop;
}

}  // namespace headrace::cuda
