#pragma once

#include "headrace/graphs.hpp"

namespace headrace::graph {

/// Throws InvalidInput unless each graph fits a pack in which `reserved` nodes, and as many graphs,
/// are kept for padding.
void require_fit(const GraphCounts& counts, const PackLimits& limits, std::int64_t reserved);

}  // namespace headrace::graph
