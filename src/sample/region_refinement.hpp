#pragma once

#include "cpu/region.hpp"
#include "sample/criteria.hpp"

namespace headrace::sample {

/// Halves the region's cells, and drops those in which no point has a field of this sign and meets
/// the criteria. Returns false if the cells can get no smaller.
bool refine(cpu::Region& region, const shape::Body& body, double sign, const Criteria& criteria);

}  // namespace headrace::sample
