#pragma once

#include "brep/scene.hpp"
#include "kernel/plan.hpp"

// Boundary classification for single points, by the sampler's rule: a point of a patch is on the
// shape's boundary if the shape lies on just one side of it, and its leaf owns the place. The
// sampler's points are random. These tend to be special, as on an edge or where two surfaces are
// tangent, and then a point nearby stands in.

namespace headrace::brep {

using kernel::Verdict;

/// For a point of the patch, which may be on its border.
Verdict verdict_at(const Scene& scene, const Patch& patch, const Vec3d& point);

/// For all of a patch that has no seam.
inline Verdict verdict_of_whole(const Scene& scene, const Patch& patch) {
  return verdict_at(scene, patch, patch.generic_point(scene.size()));
}

/// For the points of the patch that lie just off `point` in a direction. They are at least as far
/// off as `step` is long. There is no verdict if the patch has only a sliver there.
std::optional<Verdict> verdict_beside(const Scene& scene, const Patch& patch, const Vec3d& point,
                                      const Vec3d& step);

/// The farthest that a point moves for a verdict. Tangent surfaces stay within the tolerance for
/// about the root of that times their radius.
inline double longest_step(const Scene& scene) {
  return 16 * std::sqrt(scene.tolerance() * scene.size());
}

/// Whether other leaves certainly hide all that the leaf has within the ball.
bool is_hidden(const Scene& scene, std::uint32_t leaf, const Ball& ball);

/// If other leaves hide all that the leaf has within `spot`, gives some that suffice. They go on
/// hiding it on any way through `surroundings` that meets none of their boundaries.
std::optional<std::vector<std::uint32_t>> hiders_of(const Scene& scene, std::uint32_t leaf,
                                                    const Ball& spot, const Ball& surroundings);

/// How two patches lie to each other.
enum class Fit : std::uint8_t {
  /// They may cross or be tangent. Which side of one the other is on is then decided exactly.
  apart,
  /// They are flat, and so nearly parallel that they coincide wherever they are within the
  /// tolerance, as the triangles of two meshes of one face do.
  parallel,
  coincident,
};

Fit fit_of(const Scene& scene, const Patch& first, const Patch& second);

}  // namespace headrace::brep
