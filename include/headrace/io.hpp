#pragma once

#include <filesystem>
#include <optional>

#include "headrace/batch.hpp"
#include "headrace/shape.hpp"

namespace headrace {

struct SaveOptions {
  /// The shape that the points came from. A picture then shows it, and cuts through its field.
  std::optional<Shape> shape{};
};

/// Writes columns of equal length in the format that the path's extension names: .npz, .vtp, .csv,
/// .ply or .png. The file appears whole or not at all.
void save(const Batch& columns, const std::filesystem::path& path, const SaveOptions& options = {});

}  // namespace headrace
