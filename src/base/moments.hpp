#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "headrace/array.hpp"

namespace headrace {

/// Statistics of some numbers. All but the two last counts are of the finite ones.
struct Moments {
  std::int64_t count = 0, nan_count = 0, infinite_count = 0;
  double mean = 0;
  /// The sum of the squared deviations from the mean.
  double squares = 0;
  double min = HUGE_VAL, max = -HUGE_VAL;

  /// Adds other numbers' moments, stably (Chan, Golub and LeVeque 1979).
  void merge(const Moments& other);
  /// Of the whole population.
  double deviation() const { return std::sqrt(squares / static_cast<double>(count)); }
};

/// For each component of an array's rows. The bits do not depend on the number of threads.
std::vector<Moments> moments_of(const Array& array);

}  // namespace headrace
