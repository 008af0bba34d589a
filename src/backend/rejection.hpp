#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/fail.hpp"

namespace headrace {

/// How many candidates give `needed` rows at that acceptance rate, with so many standard
/// deviations to spare.
inline double candidates_for(double needed, double rate, double deviations) {
  return (needed + deviations * std::sqrt(needed * std::max(1 - rate, 0.0))) / rate + 1;
}

/// Throws SamplingError if far fewer candidates were accepted than the rate promised.
inline void check_headway(std::uint64_t tried, double rate, std::uint64_t kept) {
  if (static_cast<double>(tried) * rate <= 1000.0 * (kept + 100)) return;
  fail<SamplingError>(
      "rounded to float32, hardly any point stays in the region, which is too small for its "
      "distance from the origin; use float64, or move the shape");
}

}  // namespace headrace
