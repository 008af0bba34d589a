#include "sample/output.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/visit_dtype.hpp"
#include "cpu/columns.hpp"

namespace headrace::sample {

cpu::Precision precision_of(DType dtype) {
  if (dtype == DType::float32) return cpu::Precision::single;
  if (dtype == DType::float64) return cpu::Precision::full;
  fail("dtype must be float32 or float64, not {}", name_of(dtype));
}

void fail_name_taken(const std::string& parameter) {
  fail("parameter '{}' has the name of another column of the sample; rename it", parameter);
}

Output::Output(std::int64_t count, DType dtype) : count_(count), dtype_(dtype) {
  if (count < 0) fail("the number of points is {}; it cannot be negative", count);
  if (count > std::int64_t{1} << 48)
    fail("the number of points is {}; no memory holds that", count);
  precision_of(dtype);
}

ColumnViews Output::columns(std::span<const std::string> names) const {
  ColumnViews views;
  views.reserve(names.size());
  for (const std::string& name : names) views.emplace_back(batch_.at(name));
  return views;
}

ColumnViews Output::add(std::span<const std::string> names) {
  for (const std::string& name : names) {
    if (batch_.find(name) != nullptr) fail_name_taken(name);
    batch_.set(name, Array(dtype_, {count_, 1}, allocate(cpu::padded(count_) * size_of(dtype_))));
  }
  return columns(names);
}

void Output::add_area(double measure, std::size_t trailing) {
  const std::string name = "area";
  add({&name, 1});
  const Array area = batch_.at(name);
  parallel_ranges("sampling", count_, 1 << 18, [&](std::size_t begin, std::size_t end) {
    visit_dtype(dtype_, [&]<class T>(T) {
      std::ranges::fill(area.values<T>().subspan(begin, end - begin),
                        static_cast<T>(measure / count_));
    });
  });
  std::vector<Batch::Entry> entries(batch_.begin(), batch_.end());
  std::rotate(entries.end() - 1 - static_cast<std::ptrdiff_t>(trailing), entries.end() - 1,
              entries.end());
  batch_ = {};
  for (auto& [entry_name, array] : entries) batch_.set(std::move(entry_name), std::move(array));
}

void Output::copy_rows(const Output& source, std::span<const std::size_t> rows, std::size_t first) {
  for (const auto& [name, array] : source.batch_) {
    const ColumnView from(array);
    const ColumnView to(batch_.at(name));
    for (std::size_t i = 0; i < rows.size(); ++i) to.set(first + i, from[rows[i]]);
  }
}

Batch Output::finish(const Parameterization& parameterization) const {
  const auto& order = parameterization.order();
  if (!order) return batch_;
  const ColumnView key(batch_.at(order->key));
  std::vector<std::size_t> rows(count_);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {},
                           [&](auto row) { return order->descending ? -key[row] : key[row]; });
  Output sorted(count_, dtype_);
  sorted.add(batch_.names());
  sorted.copy_rows(*this, rows, 0);
  return sorted.batch_;
}

}  // namespace headrace::sample
