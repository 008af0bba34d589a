#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "mesh/enclosure.hpp"

namespace headrace::mesh {

/// What is left of a mesh's faces once its solids are joined into their union.
struct UnionBoundary {
  MeshView solid() const { return {vertices, std::span(faces).first(first_sheet)}; }

  std::vector<Point> vertices;
  /// Those with solid behind them, then those with air on both sides, and then those of sheets that
  /// lie within a solid. They need not share their edges.
  std::vector<Face> faces;
  std::size_t first_sheet = 0, first_baffle = 0;
  /// For each face, the mesh's face that it is a part of.
  std::vector<Index> origins;
  /// The solids' uncut faces, and shims in the gaps that the boundary passes over. Empty if there
  /// are no such gaps.
  std::vector<Face> shimmed{};
};

/// Says of each point whether it is inside. Many threads call it at once.
using Contains = std::function<std::vector<bool>(std::span<const Vec3d> points)>;

/// Cuts faces where they meet, drops the fragments that are buried or that cavities leave with no
/// solid behind them, and keeps one of those that coincide: a solid's, or else the earliest.
/// Absent if that would be all the mesh's faces as they are, and it is all solid or all sheets.
///
/// `inside_test` is called only if faces may meet, and then at most once.
std::optional<UnionBoundary> union_boundary(const Mesh& mesh, const Enclosure& enclosure,
                                            const std::function<Contains()>& inside_test);

/// The same where every face is taken for a sheet's.
std::optional<UnionBoundary> union_of_sheets(const Mesh& mesh);

/// What a closed mesh encloses, with each overlap counted once.
double union_volume(const Mesh& mesh);

}  // namespace headrace::mesh
