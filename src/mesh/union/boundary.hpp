#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "headrace/mesh.hpp"
#include "math/vec3.hpp"

namespace headrace::mesh {

/// What is left of a mesh's faces once its solids are joined into their union.
struct UnionBoundary {
  /// Loose triangles, which do not share their edges.
  Mesh triangles;
  /// For each triangle, the face that it is a part of.
  std::vector<std::uint32_t> origins;
};

/// Says of each point whether it is inside. Many threads call it at once.
using Contains = std::function<std::vector<bool>(std::span<const math::Vec3d> points)>;

/// Cuts faces where solids meet, drops the fragments that are buried or that cavities leave with no
/// solid behind them, and keeps the earliest of those that coincide. Absent if that leaves every
/// face whole. Loose patches neither bury nor are buried.
///
/// `inside_of` is called only if solids may overlap, with `mesh` less any loose patches.
std::optional<UnionBoundary> union_boundary(const Mesh& mesh,
                                            const std::function<Contains(const Mesh&)>& inside_of);

}  // namespace headrace::mesh
