#include "pipeline/stack.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/gpu.hpp"
#include "base/memory.hpp"

namespace headrace::pipeline {

void Stack::lay_out(const Batch& item) {
  std::size_t item_bytes = 0;
  for (const auto& [name, array] : item)
    item_bytes += array.gpu() == nullptr ? array.size_bytes() : 0;
  if (rows_ > 1) require_room(1.0 * item_bytes * rows_);
  Batch batch;
  for (const auto& [name, array] : item) {
    Array::Extents shape(array.shape().size() + 1, static_cast<std::int64_t>(rows_));
    std::ranges::copy(array.shape(), shape.begin() + 1);
    batch.set(name, rows_ == 1 ? array.reshaped(std::move(shape))
                               : array_on(array.gpu(), array.dtype(), std::move(shape)));
  }
  batch_ = std::move(batch);
  laid_out_ = true;
}

void Stack::put(std::size_t row, const Batch& item) {
  if (rows_ == 1) return lay_out(item);
  if (const std::lock_guard lock(mutex_); !laid_out_) lay_out(item);

  for (const auto& [name, target] : batch_) {
    const Array* array = item.find(name);
    if (array == nullptr) break;
    const auto shape = std::span(target.shape()).subspan(1);
    if (array->dtype() != target.dtype() || !std::ranges::equal(array->shape(), shape)) {
      fail(
          "its '{}' is {} of shape ({}), and another item's is {} of shape ({}); the items of a "
          "batch must agree, so make them alike or use a batch size of 1",
          name, name_of(array->dtype()), fmt::join(array->shape(), ", "), name_of(target.dtype()),
          fmt::join(shape, ", "));
    }
    copy_elements(*array, target, row * array->size());
  }
  const auto is_known = [&](const auto& entry) { return batch_.find(entry.name) != nullptr; };
  if (item.size() != batch_.size() || !std::ranges::all_of(item, is_known)) {
    fail(
        "it has the columns {}, and another item has {}; the items of a batch must agree, so ask "
        "only for columns that all have",
        fmt::join(item.names(), ", "), fmt::join(batch_.names(), ", "));
  }
}

Batch only_row(const Batch& stacked) {
  Batch row;
  for (const auto& [name, array] : stacked) {
    row.set(name, array.reshaped({array.shape().begin() + 1, array.shape().end()}));
  }
  return row;
}

}  // namespace headrace::pipeline
