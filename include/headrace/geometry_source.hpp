#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "headrace/sample.hpp"
#include "headrace/source.hpp"

namespace headrace {

enum class SampleType : std::uint8_t { surface, volume, near_surface };

/// Throws InvalidInput.
SampleType parse_sample_type(std::string_view name);

/// A shape, or the path of a mesh or of a shape in YAML.
using ShapeOrPath = std::variant<Shape, std::filesystem::path>;

/// Those that headrace/sample.hpp also has mean the same there.
struct GeometryOptions {
  std::int64_t num_points = 1000;
  SampleType sample_type = SampleType::surface;
  /// The columns, in order; all if empty.
  std::vector<std::string> requested_vars{};
  Sequence sequence = Sequence::random;
  DType dtype = DType::float32;
  /// The current GPU is the one that is so when the source is made.
  Backend backend{};
  std::optional<Expr> criteria{};
  /// Workers may call it from several threads at once.
  RowFilter filter{};
  /// In place of each shape's own.
  std::optional<Parameterization> parameterization{};

  // For volume alone.
  bool flip_interior = false;
  /// The low and high end of each axis. One that is absent keeps each shape's own range.
  std::array<std::optional<std::array<double, 2>>, 3> bounds{};
  // For surface and near_surface.
  std::vector<std::string> parts{};
  // For near_surface, which needs it.
  std::optional<double> sigma{};

  // For paths.
  MeshOptions mesh{};
  bool airtight = true;
  /// Loaded shapes are kept, the least recently used going first, until their estimated memory
  /// passes this. Those being sampled come on top.
  std::int64_t cache_bytes = std::int64_t{1} << 30;

  /// Draws an item's columns in place of the library's samplers, and never on a loader's workers.
  std::function<Batch(const Shape& shape, const Item& item)> sampler{};
};

/// An item for each shape, with columns of shape (num_points, 1), drawn with the seed
/// `Item::item_seed()`. A path is read when its item is first needed. Throws InvalidInput for an
/// unknown variable, and for an option that is not for the sample type.
Source geometry_source(std::vector<ShapeOrPath> shapes, GeometryOptions options = {});

}  // namespace headrace
