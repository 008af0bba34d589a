#pragma once

#include <optional>
#include <string>
#include <vector>

#include "headrace/shape.hpp"

namespace headrace {

struct ShapeInfo {
  int dims = 3;
  /// What the column `area` sums to on the boundary and in the interior: means over the parameters,
  /// within the bounds, and as accurate as that column. Absent if there is nothing to sample.
  std::optional<double> area{}, volume{};
  std::vector<std::string> parts{};
  Bounds bounds{};
  Parameterization parameters{};
};

ShapeInfo describe(const Shape& shape);

/// The text that `headrace info --json` prints.
std::string to_json(const ShapeInfo& info);

}  // namespace headrace
