#pragma once

#include <cstdint>
#include <optional>

#include "headrace/array.hpp"

namespace headrace::graph {

/// A point's neighbours are the nearest `most` others within `radius`.
class Neighborhood {
 public:
  /// Throws InvalidInput, which calls `most` by `most_name`.
  Neighborhood(std::optional<std::int64_t> most, const char* most_name,
               std::optional<double> radius);

  /// As knn_graph gives them.
  Array edges(const Array& points) const;

 private:
  std::int64_t most_;
  double radius_;
};

}  // namespace headrace::graph
