#include <algorithm>
#include <cstring>
#include <new>

#include <fmt/ranges.h>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/visit_dtype.hpp"
#include "chunk/rows.hpp"
#include "headrace/chunking.hpp"

namespace headrace {
namespace {

Array::Extents batch_dims_of(const Batch& inputs, int no_batch_dims) {
  std::vector<std::pair<std::string, Array::Extents>> shapes;
  for (const auto& [name, array] : inputs) shapes.emplace_back("'" + name + "'", array.shape());
  return batch_dims(shapes, no_batch_dims);
}

/// The row of an array of `shape` that broadcasts to `row` of a batch of `dims`.
std::int64_t own_row(std::int64_t row, const Array::Extents& dims, const Array::Extents& shape) {
  std::int64_t own = 0;
  std::int64_t stride = 1;
  for (std::size_t d = dims.size(); d-- > 0; row /= dims[d]) {
    if (shape[d] != 1) own += row % dims[d] * stride;
    stride *= shape[d];
  }
  return own;
}

/// The given rows of `array`, broadcast to a batch of `dims`. The result is a view if `array`
/// already has those batch dimensions, and a copy otherwise.
Array take_rows(const Array& array, IndexRange rows, const Array::Extents& dims) {
  const Array::Extents& shape = array.shape();
  if (std::equal(dims.begin(), dims.end(), shape.begin())) {
    return chunk_slice(array, rows.start, rows.stop, static_cast<int>(dims.size()));
  }
  const std::int64_t own_rows = chunk::count_rows({shape.begin(), shape.begin() + dims.size()});
  return gather_rows(array.reshaped(chunk::with_leading({own_rows}, shape, dims.size())),
                     rows.size(),
                     [&](std::int64_t i) { return own_row(rows.start + i, dims, shape); });
}

/// Integers wrap round, as NumPy's do.
template <class T>
T sum_of(T a, T b) {
  if constexpr (std::is_same_v<T, bool>) {
    return a || b;
  } else if constexpr (std::is_integral_v<T>) {
    using Unsigned = std::make_unsigned_t<T>;
    return static_cast<T>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
  } else {
    return a + b;
  }
}

/// Copies `source` into `target`, or with `add` adds it. The sum of booleans is their logical or.
void store(const Array& source, const Array& target, bool add) {
  if (source.size() == 0) return;
  if (!add) {
    // The two arrays alias if a layer returns its input, and that input is also `out`.
    std::memmove(target.data(), source.data(), source.size_bytes());
    return;
  }
  visit_dtype(source.dtype(), [&]<class T>(T) {
    std::ranges::transform(source.values<T>(), target.values<T>(), target.values<T>().begin(),
                           sum_of<T>);
  });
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
      for (const auto& [name, array] : inputs) taken.set(name, take_rows(array, *rows, dims));
      outputs = layer(taken);
    } catch (const std::bad_alloc&) {
      if (plan.shrink()) continue;
      throw;
    }
    require_rows(outputs, rows->size());
    if (!result) result = allocate_result(outputs, dims);
    require_fit(outputs, *result, dims, origin);
    for (const auto& [name, array] : outputs) {
      store(array, take_rows(result->at(name), *rows, dims), add);
    }
    plan.advance(bytes_in(taken) + bytes_in(outputs) + working * rows->size());
  }
  return *result;
}

}  // namespace headrace
