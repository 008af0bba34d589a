#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace headrace::test {

/// How many deviations Pearson's statistic lies above its mean, for counts that should be in
/// proportion to `weights`. A fair sample stays below 5.
inline double chi_square_excess(std::span<const double> counts, std::span<const double> weights) {
  double total = 0;
  double total_weight = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    total += counts[i];
    total_weight += weights[i];
  }
  double statistic = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected = total * weights[i] / total_weight;
    statistic += (counts[i] - expected) * (counts[i] - expected) / expected;
  }
  const auto freedom = static_cast<double>(counts.size() - 1);
  return (statistic - freedom) / std::sqrt(2 * freedom);
}

/// Kolmogorov's statistic times the root of the count. A fair sample stays below 2.2.
template <class Cdf>
double kolmogorov(std::vector<double> values, const Cdf& cdf) {
  std::sort(values.begin(), values.end());
  const auto count = static_cast<double>(values.size());
  double worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    worst = std::max(worst, std::abs(cdf(values[i]) - (static_cast<double>(i) + 0.5) / count));
  }
  return worst * std::sqrt(count);
}

}  // namespace headrace::test
