#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/moments.hpp"
#include "headrace/source.hpp"

namespace headrace::pipeline {

/// For each column, the moments of its components.
using ColumnMoments = std::map<std::string, std::vector<Moments>>;

/// The columns of an item that come from one shape or one result.
struct PointSet {
  /// What side_by_side has put before their names.
  std::string prefix{};
  /// Of the space.
  int dims = 3;
  /// The column `area` is a length to this power.
  int measure_dims = 3;
  bool is_grid = false;
  bool is_result = false;
  /// Set if the rows are a mesh's points. It gives the edges between the numbers in the column row.
  std::function<Array()> edges{};
  /// If set, it gives the moments of those named columns that are known without a draw.
  std::function<ColumnMoments(const std::vector<std::string>& names)> moments{};
};

/// What a transform must know of an item, and cannot tell from its arrays. It borrows its source.
struct Description {
  std::vector<PointSet> point_sets{};
  /// The columns that have been standardized, each with its number of components.
  std::map<std::string, std::size_t> standardized{};
};

}  // namespace headrace::pipeline
