#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "headrace/source.hpp"

// Statistics of a source, and the transforms that finish its items, as docs/transforms.md describes
// them. A column's components lie along its last axis, except that a grid of sdf has one.

namespace headrace {

/// A value for each component, over those that are finite. They are NaN where none is.
struct ColumnStatistics {
  std::vector<double> mean{}, std{}, min{}, max{};
};

using Statistics = std::map<std::string, ColumnStatistics>;

/// Over the items of epoch 0 with seed 0, in one numerically stable pass. Of a result, all rows
/// count unless it is weighted, bounded or transformed, and a store's are not even read. The bits
/// do not depend on the number of threads. Throws ItemError.
Statistics statistics(const Source& source, const std::vector<std::string>& columns,
                      const WarningHandler& on_warning = {});

/// Makes each of these columns (value - mean) / std, where a std of 0 counts as 1. Integers become
/// float32. An item that lacks one of the columns fails.
Source standardize(const Source& source, const Statistics& statistics);

/// What `standardize` divides by, for each component. Throws InvalidInput for statistics that it
/// would refuse.
std::vector<double> divisors(const std::string& column, const ColumnStatistics& statistics);

/// Undoes `standardize` for those of the columns that have statistics, and shares the others.
/// Throws InvalidInput if none has.
Batch unstandardize(const Batch& columns, const Statistics& statistics);

struct RandomRotation {
  /// 0, 1 or 2. Without one, all orientations are equally likely.
  std::optional<int> axis{};
  /// About the axis, the angle is uniform between minus and plus this many radians; by default pi.
  std::optional<double> most{};
};

/// 0, 1 or 2, from "x", "y" or "z". Throws InvalidInput, which names `option`.
int parse_axis(std::string_view name, std::string_view option);

/// They apply in the order mirror, rotate, scale, translate, and about the origin.
struct AugmentOptions {
  std::optional<RandomRotation> rotate{};
  /// The factor is uniform between these.
  std::optional<std::array<double, 2>> scale{};
  /// Axes, such as "y" or "xy". Each is negated in half of the items.
  std::string mirror{};
  /// The shift along each axis is uniform between minus and plus this. Give one, or one for each.
  std::vector<double> translate{};
  /// Columns that stay as they are. A name without its side's prefix holds on every side.
  std::vector<std::string> keep{};
  /// Fields that a mirror also negates, named likewise.
  std::vector<std::string> pseudovectors{};
};

/// Moves each item at random, with all its columns together, and each as what it is. Throws
/// InvalidInput for grids, graphs, and columns that would move after they were standardized.
Source augment(const Source& source, AugmentOptions options);

}  // namespace headrace
