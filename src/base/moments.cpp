#include "base/moments.hpp"

#include <algorithm>
#include <array>

#include "base/columns.hpp"
#include "base/parallel.hpp"
#include "base/visit_dtype.hpp"

namespace headrace {
namespace {

constexpr std::size_t block_rows = 2048;

/// Reduces with several running values, since the compiler may not reorder a sum to that end.
template <class Term, class Combine>
double reduce(std::span<const double> values, double start, const Term& term,
              const Combine& combine) {
  std::array<double, 8> partial;
  partial.fill(start);
  std::size_t i = 0;
  for (; i + partial.size() <= values.size(); i += partial.size()) {
    for (std::size_t k = 0; k < partial.size(); ++k)
      partial[k] = combine(partial[k], term(values[i + k]));
  }
  for (; i < values.size(); ++i) start = combine(start, term(values[i]));
  for (const double each : partial) start = combine(start, each);
  return start;
}

/// Two passes over a block that is in the cache. It reorders the values.
Moments block_moments(std::span<double> values) {
  Moments moments;
  const std::identity itself;
  double sum = reduce(values, 0, itself, std::plus());
  if (!std::isfinite(sum)) {
    moments.nan_count = std::ranges::count_if(values, [](double x) { return std::isnan(x); });
    const std::size_t others =
        std::ranges::remove_if(values, [](double x) { return !std::isfinite(x); }).size();
    moments.infinite_count = static_cast<std::int64_t>(others) - moments.nan_count;
    values = values.first(values.size() - others);
    sum = reduce(values, 0, itself, std::plus());
  }
  if (values.empty()) return moments;
  moments.count = std::ssize(values);
  moments.min = reduce(values, HUGE_VAL, itself, [](double a, double b) { return a < b ? a : b; });
  moments.max = reduce(values, -HUGE_VAL, itself, [](double a, double b) { return a > b ? a : b; });
  // Clamped, so that a constant has exactly no deviation.
  const double mean = moments.mean =
      std::clamp(sum / static_cast<double>(values.size()), moments.min, moments.max);
  moments.squares =
      reduce(values, 0, [mean](double x) { return (x - mean) * (x - mean); }, std::plus());
  return moments;
}

}  // namespace

void Moments::merge(const Moments& other) {
  nan_count += other.nan_count;
  infinite_count += other.infinite_count;
  if (other.count == 0) return;
  const double step = other.mean - mean;
  const double share = static_cast<double>(other.count) / static_cast<double>(count + other.count);
  squares += other.squares + step * static_cast<double>(count) * share * step;
  mean += step * share;
  count += other.count;
  min = std::min(min, other.min);
  max = std::max(max, other.max);
}

std::vector<Moments> moments_of(const Array& array) {
  constexpr std::size_t task_rows = 64 * block_rows;
  const std::size_t rows = array.shape()[0], width = row_size(array);
  std::vector<Moments> parts((rows + task_rows - 1) / task_rows * width);
  parallel_ranges("summing", rows, task_rows, [&](std::size_t begin, std::size_t end) {
    std::array<double, block_rows> block;
    for (std::size_t first = begin; first < end; first += block_rows) {
      const std::size_t count = std::min(block_rows, end - first);
      for (std::size_t k = 0; k < width; ++k) {
        visit_dtype(array.dtype(), [&]<class T>(T) {
          const T* const values = array.values<T>().data() + first * width + k;
          for (std::size_t i = 0; i < count; ++i) block[i] = static_cast<double>(values[i * width]);
        });
        parts[begin / task_rows * width + k].merge(block_moments(std::span(block).first(count)));
      }
    }
  });
  std::vector<Moments> all(width);
  for (std::size_t i = 0; i < parts.size(); ++i) all[i % width].merge(parts[i]);
  return all;
}

}  // namespace headrace
