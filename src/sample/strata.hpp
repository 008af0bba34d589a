#pragma once

#include <functional>
#include <vector>

#include "kernel/plan.hpp"
#include "shape/formulas.hpp"

// A proposal must be as large as the largest design that it serves. So where a few rows of a table
// are far larger than the rest, the rows are put in strata by size, each with proposals of its own.

namespace headrace::sample {

/// A patch's densities or a box's volumes, for each scenario of a space.
using SizesOf = std::function<std::vector<double>(const shape::ParameterSpace&, std::size_t item)>;

struct Stratum {
  kernel::TableRows rows;
  /// For each item, its greatest size in these rows.
  std::vector<double> peaks;
};

/// There is one stratum, of all rows, unless several make the proposals much smaller.
std::vector<Stratum> stratify(const shape::ParameterSpace& space, std::size_t item_count,
                              const SizesOf& sizes_of, shape::Storage& storage);

}  // namespace headrace::sample
