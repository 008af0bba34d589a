#pragma once

#include <cstddef>
#include <cstdint>

/// What a mesh and its file may hold. docs/meshes.md states these.
namespace headrace::mesh::limits {

inline constexpr std::uint64_t triangles = 500'000'000;
inline constexpr std::uint64_t vertices = 3 * triangles;
inline constexpr std::size_t parts = 1'000'000;
inline constexpr std::size_t name_bytes = 4096;
inline constexpr std::size_t line_bytes = std::size_t{256} << 20;
inline constexpr std::size_t json_values = 10'000'000;

/// Within these, the fourth power of a length neither overflows nor underflows.
inline constexpr double largest_coordinate = 1e60;
inline constexpr double smallest_extent = 1e-60;

/// Levels of XML elements, JSON values or glTF nodes.
inline constexpr int nesting = 256;

/// Compression and instancing may always give `free_bytes`, and past that `expansion` bytes for
/// each one stored. Text meshes of regular grids compress about 50 times; bombs, 1,000 and more.
inline constexpr std::uint64_t free_bytes = std::uint64_t{64} << 20;
inline constexpr std::uint64_t expansion = 200;

}  // namespace headrace::mesh::limits
