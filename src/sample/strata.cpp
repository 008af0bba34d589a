#include "sample/strata.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace headrace::sample {
namespace {

double weight_of(std::span<const Stratum> strata) {
  double sum = 0;
  for (const auto& [rows, peaks] : strata)
    sum += rows.share() * std::reduce(peaks.begin(), peaks.end());
  return sum;
}

/// The rows up to twice the mean size, and then those in each further factor of four.
std::map<int, std::vector<std::uint32_t>> rows_by_size(std::span<const double> sizes) {
  const double mean = std::reduce(sizes.begin(), sizes.end()) / static_cast<double>(sizes.size());
  std::map<int, std::vector<std::uint32_t>> classes;
  for (std::uint32_t row = 0; row < sizes.size(); ++row) {
    classes[sizes[row] > 2 * mean ? (std::ilogb(sizes[row] / mean) + 1) / 2 : 0].push_back(row);
  }
  return classes;
}

}  // namespace

std::vector<Stratum> stratify(const shape::ParameterSpace& space, std::size_t item_count,
                              const SizesOf& sizes_of, shape::Storage& storage) {
  std::vector<Stratum> best(1);
  std::vector<double> totals(space.scenario_count());
  for (std::size_t item = 0; item < item_count; ++item) {
    const std::vector<double> sizes = sizes_of(space, item);
    best[0].peaks.push_back(std::ranges::max(sizes));
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += sizes[i % sizes.size()];
  }

  double to_beat = weight_of(best) / 2;
  const auto& groups = space.parameterization().groups();
  for (std::uint32_t g = 0, draw = 0; g < groups.size(); draw += groups[g++].rows() > 1 ? 1 : 0) {
    const std::size_t table_rows = groups[g].rows();
    if (groups[g].is_range || table_rows > totals.size()) continue;
    // The first scenarios are the table's rows in turn.
    const auto classes = rows_by_size(std::span(totals).first(table_rows));
    if (classes.size() < 2) continue;
    std::vector<Stratum> strata;
    for (const auto& [size, rows] : classes) {
      const shape::ParameterSpace own = space.with_rows(g, rows);
      Stratum& stratum =
          strata.emplace_back(Stratum{{storage.copy(math::span_of(rows)), table_rows, draw}, {}});
      for (std::size_t item = 0; item < item_count; ++item) {
        stratum.peaks.push_back(std::ranges::max(sizes_of(own, item)));
      }
    }
    if (weight_of(strata) >= to_beat) continue;
    to_beat = weight_of(strata);
    best = std::move(strata);
  }
  return best;
}

}  // namespace headrace::sample
