#pragma once

#include <cstdint>
#include <optional>

#include "headrace/array.hpp"

namespace headrace::graph {

/// A point's neighbours are the nearest `most` others within `radius`.
class Neighborhood {
 public:
  /// Throws InvalidInput. Its message refers to `most` as `most_name`.
  Neighborhood(std::optional<std::int64_t> most, const char* most_name,
               std::optional<double> radius);

  /// The edges among `points`, in the form and order of knn_graph.
  Array edges(const Array& points) const;

 private:
  std::int64_t most_;
  double radius_;
};

}  // namespace headrace::graph
