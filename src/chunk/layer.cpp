#include <algorithm>
#include <new>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "chunk/rows.hpp"
#include "headrace/chunking.hpp"

namespace headrace {
namespace {

Array::Extents batch_dims_of(const Batch& inputs, int no_batch_dims) {
  std::vector<std::pair<std::string, Array::Extents>> shapes;
  for (const auto& [name, array] : inputs) shapes.emplace_back("'" + name + "'", array.shape());
  return batch_dims(shapes, no_batch_dims);
}

std::int64_t bytes_in(const Batch& batch) {
  std::size_t bytes = 0;
  for (const auto& entry : batch) bytes += entry.array.size_bytes();
  return static_cast<std::int64_t>(bytes);
}

void require_rows(const Batch& outputs, std::int64_t rows) {
  for (const auto& [name, array] : outputs) {
    if (array.shape().empty() || array.shape().front() != rows) {
      fail("the layer's '{}' has the shape ({}) for a chunk of {} rows; it must keep the rows",
           name, fmt::join(array.shape(), ", "), rows);
    }
  }
}

Batch allocate_result(const Batch& outputs, const Array::Extents& dims) {
  Batch result;
  for (const auto& [name, array] : outputs) {
    result.set(name, Array(array.dtype(), chunk::with_leading(dims, array.shape(), 1)));
  }
  return result;
}

/// Throws unless `outputs` can be stored in `result`. `origin` names `result` in the message.
void require_fit(const Batch& outputs, const Batch& result, const Array::Extents& dims,
                 std::string_view origin) {
  if (!std::ranges::is_permutation(outputs.names(), result.names())) {
    fail("the layer gives ({}), but {} has ({})", fmt::join(outputs.names(), ", "), origin,
         fmt::join(result.names(), ", "));
  }
  for (const auto& [name, array] : outputs) {
    const Array& whole = result.at(name);
    const Array::Extents shape = chunk::with_leading(dims, array.shape(), 1);
    if (whole.shape() != shape || whole.dtype() != array.dtype()) {
      fail("the layer makes '{}' {} of shape ({}), but in {} it is {} of shape ({})", name,
           name_of(array.dtype()), fmt::join(shape, ", "), origin, name_of(whole.dtype()),
           fmt::join(whole.shape(), ", "));
    }
  }
}

}  // namespace

Batch chunk_layer(const Layer& layer, const Batch& inputs, const ChunkLayerOptions& options) {
  const Array::Extents dims = batch_dims_of(inputs, options.no_batch_dims);
  ChunkPlan plan(dims, options.chunks);
  const std::int64_t working = options.working_bytes_per_row;
  if (working < 0) fail("working_bytes_per_row is {}; it cannot be negative", working);
  const std::string_view origin = options.out ? "out" : "the result so far";
  const bool add = options.add_into_out && options.out;
  std::optional<Batch> result = options.out;

  while (const std::optional<IndexRange> rows = plan.chunk()) {
    Batch taken;
    Batch outputs;
    try {
      for (const auto& [name, array] : inputs)
        taken.set(name, chunk::take_rows(array, *rows, dims));
      outputs = layer(taken);
    } catch (const std::bad_alloc&) {
      if (plan.shrink()) continue;
      throw;
    }
    require_rows(outputs, rows->size());
    if (!result) result = allocate_result(outputs, dims);
    require_fit(outputs, *result, dims, origin);
    for (const auto& [name, array] : outputs) {
      chunk::store(array, chunk::take_rows(result->at(name), *rows, dims), add);
    }
    plan.advance(bytes_in(taken) + bytes_in(outputs) + working * rows->size());
  }
  return *result;
}

}  // namespace headrace
