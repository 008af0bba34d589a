#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "headrace/field.hpp"

// The part of Zarr v3 that a store uses. An array is one shard: a file of uncompressed chunks, each
// followed by its CRC-32C, and then their index. So the place of any chunk is known without
// reading.

namespace headrace::results::zarr {

inline constexpr std::string_view metadata_file = "zarr.json";
inline constexpr std::string_view shard_file = "c.0.0";
inline constexpr std::size_t checksum_bytes = 4;

/// The layout of a two-dimensional array's shard. The last chunk is padded with zeros.
struct Shard {
  Scalar type;
  std::uint64_t rows, width, chunk_rows;

  std::uint64_t row_bytes() const { return width * size_of(type); }
  std::uint64_t chunks() const { return (rows + chunk_rows - 1) / chunk_rows; }
  /// Of a chunk and its checksum.
  std::uint64_t stride() const { return chunk_rows * row_bytes() + checksum_bytes; }
  std::uint64_t file_bytes() const { return chunks() * (stride() + 16) + checksum_bytes; }

  /// What follows the chunks.
  std::string index() const;
  std::string metadata(const OrderedJson& attributes) const;
};

std::string group_metadata(const OrderedJson& attributes);

/// Sets the last four bytes to the checksum of the others.
void seal(std::span<char> chunk);
bool is_sound(std::span<const char> chunk);

/// A node's name for any text, and the same text if that is safe as a path and in Zarr. Different
/// texts get different names.
std::string node_name(std::string_view text);

}  // namespace headrace::results::zarr
