#pragma once

#include <cstddef>
#include <cstdint>

/// What a mesh and its file may hold. docs/meshes.md states these.
namespace headrace::mesh::limits {

inline constexpr std::uint64_t triangles = 500'000'000;
inline constexpr std::uint64_t vertices = 3 * triangles;
inline constexpr std::size_t parts = 1'000'000;
inline constexpr std::size_t name_bytes = 4096;
inline constexpr std::size_t json_values = 10'000'000;

/// Within these, the fourth power of a length neither overflows nor underflows.
inline constexpr double largest_coordinate = 1e60;
inline constexpr double smallest_extent = 1e-60;

/// Levels of XML elements, JSON values or glTF nodes.
inline constexpr int nesting = 256;

}  // namespace headrace::mesh::limits
