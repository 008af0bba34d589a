#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "headrace/batch.hpp"
#include "headrace/shape.hpp"

namespace headrace {

struct SaveOptions {
  /// The shape that the points came from. A .png then shows the shape, and slices of its sdf.
  std::optional<Shape> shape{};
};

/// Writes columns of equal length, each of shape (N) or (N, components), in the format that the
/// path's extension names: .npz, .vtp, .csv, .ply or .png. The columns x, y and z are coordinates.
///
/// The file appears whole or not at all, and the same columns give the same bytes. Throws
/// InvalidInput for columns that the format cannot hold, and FileError if writing fails.
void save(const Batch& columns, const std::filesystem::path& path, const SaveOptions& options = {});

/// A PNG file's bytes: the shape alone, as `save` draws it.
std::string picture_of(const Shape& shape);

/// Throws now what `save` would throw for this path, before the work of making the columns:
/// InvalidInput if it names no format, FileError if it cannot be written. Changes nothing.
void check_save_path(const std::filesystem::path& path);

/// A hash of a file's whole contents: XXH3's 128 bits in hexadecimal, as `xxh128sum` prints them.
/// Returns nothing unless `path` is a regular file that can be read.
std::optional<std::string> hash_file(const std::filesystem::path& path);

}  // namespace headrace
