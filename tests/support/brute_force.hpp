#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <ranges>
#include <span>

#include "headrace/mesh.hpp"
#include "math/vec3.hpp"

// Plain loops over every triangle, by other formulas than the library's.

namespace headrace::test {

using math::Vec3d;

/// The vector from the mesh's nearest point to `p`.
inline Vec3d brute_offset(const Mesh& mesh, const Vec3d& p) {
  Vec3d best{HUGE_VAL, 0, 0};
  const auto offer = [&](const Vec3d& v) { best = dot(v, v) < dot(best, best) ? v : best; };
  for (const Face& face : mesh.faces()) {
    Vec3d v[3];
    for (int i = 0; i < 3; ++i) v[i] = math::to_vec3(mesh.vertices()[face[i]]) - p;
    const Vec3d normal = cross(v[1] - v[0], v[2] - v[0]);
    bool above = dot(normal, normal) > 0;
    for (int i = 0; i < 3; ++i) {
      const Vec3d edge = v[(i + 1) % 3] - v[i];
      offer(-(v[i] + edge * std::clamp(-dot(v[i], edge) / dot(edge, edge), 0.0, 1.0)));
      above = above && dot(cross(v[i], edge), normal) >= 0;
    }
    if (above) offer(normal * (-dot(v[0], normal) / dot(normal, normal)));
  }
  return best;
}

/// The solid angle that the mesh and some `caps` span from `p`, over 4 pi.
inline double brute_winding(const Mesh& mesh, const Vec3d& p, std::span<const Face> caps = {}) {
  double sum = 0;
  for (const Face& face : std::array{mesh.faces(), caps} | std::views::join) {
    Vec3d v[3];
    for (int i = 0; i < 3; ++i) {
      v[i] = normalized(math::to_vec3(mesh.vertices()[face[i]]) - p, {});
    }
    sum += std::atan2(dot(v[0], cross(v[1], v[2])),
                      1 + dot(v[0], v[1]) + dot(v[1], v[2]) + dot(v[2], v[0]));
  }
  return sum / (2 * std::numbers::pi);
}

}  // namespace headrace::test
