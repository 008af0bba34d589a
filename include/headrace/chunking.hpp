#pragma once

// Evaluates a function on more rows than fit in memory at once. The leading dimensions of the
// inputs, the batch dimensions, are broadcast together and counted as one flat range of rows.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "headrace/array.hpp"
#include "headrace/batch.hpp"

namespace headrace {

struct ChunkOptions {
  /// Rows in each chunk. If absent, the size is automatic: it starts at `max_chunk_size`, or grows
  /// from one row if there is a `memory_budget`, and is halved when memory runs out.
  std::optional<std::int64_t> chunk_size{};
  /// The limit on an automatic chunk size; 65,536 by default.
  std::optional<std::int64_t> max_chunk_size{};
  /// With an automatic chunk size, the bytes that one chunk may need.
  std::optional<std::int64_t> memory_budget{};
};

struct ChunkLayerOptions {
  ChunkOptions chunks{};
  int no_batch_dims = 1;
  /// What the layer needs for each row besides its inputs and outputs. It counts toward the budget.
  std::int64_t working_bytes_per_row = 0;
  /// Arrays that receive the result, and are returned. Their types and shapes must be the result's.
  std::optional<Batch> out{};
  /// Adds the result to `out`.
  bool add_into_out = false;
};

/// Takes arrays of shape (rows, ...), which may be views of the whole inputs, and returns arrays of
/// as many rows. A layer throws std::bad_alloc to say that a chunk was too large.
using Layer = std::function<Batch(const Batch&)>;

/// What `layer` would give for all rows at once, with the batch dimensions restored. No input is
/// broadcast beyond one chunk. An empty batch is one chunk of no rows.
Batch chunk_layer(const Layer& layer, const Batch& inputs, const ChunkLayerOptions& options = {});

/// A view of the rows [flat_start, flat_end) of `array`.
Array chunk_slice(const Array& array, std::int64_t flat_start, std::int64_t flat_end,
                  int no_batch_dims);

// The declarations below only plan chunks, for use with the arrays of other libraries.

/// The indices [start, stop).
struct IndexRange {
  std::int64_t start = 0;
  std::int64_t stop = 0;

  std::int64_t size() const { return stop - start; }
  bool operator==(const IndexRange&) const = default;
};

/// A rectangle: a range for each dimension.
using Slice = std::vector<IndexRange>;

/// The fewest rectangles that cover [flat_start, flat_end), in order: at most 2 * dims.size() - 1,
/// or one if there are no dimensions.
std::vector<Slice> minimal_slices(std::int64_t flat_start, std::int64_t flat_end,
                                  const Array::Extents& dims);

/// One rectangle of a chunk.
struct ChunkPiece {
  /// The rectangle's indices in the array, which may have extent 1 in some batch dimensions.
  Slice slice;
  /// The extents that `slice` broadcasts to.
  Array::Extents extents;
  /// The rectangle's rows within the chunk.
  IndexRange rows;
};

/// Where `rows` of a batch of `dims` are in an array whose batch dimensions are `own_dims`.
std::vector<ChunkPiece> chunk_pieces(IndexRange rows, const Array::Extents& dims,
                                     const Array::Extents& own_dims);

/// What the first `no_batch_dims` dimensions of the named shapes broadcast to.
Array::Extents batch_dims(const std::vector<std::pair<std::string, Array::Extents>>& shapes,
                          int no_batch_dims);

/// Cuts a batch into chunks, and adapts their size to the memory use that the caller reports.
class ChunkPlan {
 public:
  ChunkPlan(const Array::Extents& dims, const ChunkOptions& options);

  /// The chunk to evaluate now; none once all are done.
  std::optional<IndexRange> chunk() const;
  /// Whether `advance` needs to know the memory that this chunk takes.
  bool measuring() const { return budget_.has_value(); }

  /// Moves on to the next chunk. Throws InvalidInput if a single row is over the budget.
  void advance(std::int64_t bytes_used = 0);
  /// Halves the chunk after it ran out of memory. False if there is no smaller size to try.
  bool shrink();

 private:
  void fit_to_budget(std::int64_t rows, std::int64_t bytes_used);

  std::int64_t rows_;
  std::int64_t start_ = 0;
  std::int64_t size_;
  bool finished_ = false;
  bool adaptive_;
  std::int64_t ceiling_;                // Below every size that has failed.
  std::optional<std::int64_t> budget_;  // Until the size has settled.
};

}  // namespace headrace
