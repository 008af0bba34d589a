#include <algorithm>
#include <new>
#include <numeric>

#include "headrace/chunking.hpp"
#include "headrace/errors.hpp"
#include "support/expect_error.hpp"

namespace headrace {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::Le;
using Counts = std::vector<std::int64_t>;

Array counting(Array::Extents shape) {
  Array array(DType::int64, std::move(shape));
  std::iota(array.values<std::int64_t>().begin(), array.values<std::int64_t>().end(), 0);
  return array;
}

Counts values_of(const Array& array) {
  return {array.values<std::int64_t>().begin(), array.values<std::int64_t>().end()};
}

Batch named(const std::string& name, const Array& array) {
  Batch batch;
  batch.set(name, array);
  return batch;
}

Batch identity(const Batch& chunk) { return chunk; }

Counts rows_in(const Slice& slice, const Array::Extents& dims) {
  Counts rows{0};
  for (std::size_t d = 0; d < dims.size(); ++d) {
    Counts finer;
    for (const std::int64_t row : rows) {
      for (auto i = slice[d].start; i < slice[d].stop; ++i) finer.push_back(row * dims[d] + i);
    }
    rows = finer;
  }
  return rows;
}

/// Whether the rows [start, stop) fill their own bounding box.
bool is_rectangle(std::int64_t start, std::int64_t stop, const Array::Extents& dims) {
  std::int64_t volume = 1;
  std::int64_t stride = 1;
  for (auto extent = dims.rbegin(); extent != dims.rend(); stride *= *extent++) {
    Counts indices;
    for (auto row = start; row < stop; ++row) indices.push_back(row / stride % *extent);
    volume *= std::ranges::max(indices) - std::ranges::min(indices) + 1;
  }
  return volume == stop - start;
}

TEST(MinimalSlices, CoverEveryRangeInOrderWithTheFewestRectangles) {
  for (const Array::Extents& dims :
       {Array::Extents{}, {5}, {3, 4}, {1, 4, 1}, {3, 1, 3}, {2, 3, 4}, {2, 2, 3, 2}}) {
    const auto total = static_cast<std::int64_t>(counting(dims).size());
    for (std::int64_t start = 0; start <= total; ++start) {
      std::vector<std::size_t> fewest{0};
      Counts due;
      for (std::int64_t stop = start; stop <= total; due.push_back(stop++)) {
        if (stop > start) fewest.push_back(fewest.back() + 1);
        for (std::int64_t cut = start; cut < stop; ++cut) {
          if (!is_rectangle(cut, stop, dims)) continue;
          fewest.back() = std::min(fewest.back(), fewest[cut - start] + 1);
        }
        const std::vector<Slice> slices = minimal_slices(start, stop, dims);
        Counts found;
        for (const Slice& slice : slices) {
          std::ranges::copy(rows_in(slice, dims), std::back_inserter(found));
        }
        ASSERT_EQ(found, due);
        ASSERT_EQ(slices.size(), fewest.back());
      }
    }
  }
}

TEST(MinimalSlices, RefuseWhatIsNoRange) {
  EXPECT_ERROR(minimal_slices(0, 7, {2, 3}), InvalidInput, "within the 6 rows");
  EXPECT_ERROR(minimal_slices(3, 2, {2, 3}), InvalidInput, "not a range");
  EXPECT_ERROR(minimal_slices(0, 1, {1LL << 40, 1LL << 40}), InvalidInput, "cannot have");
  EXPECT_ERROR(chunk_pieces({0, 1}, {2, 3}, {2, 2}), InvalidInput, "does not broadcast");
}

TEST(ChunkSlice, OutlivesItsArray) {
  const Array rows = chunk_slice(counting({2, 3, 2}), 2, 4, 2);
  EXPECT_THAT(rows.shape(), ElementsAre(2, 2));
  EXPECT_THAT(values_of(rows), ElementsAre(4, 5, 6, 7));
}

TEST(ChunkLayer, BroadcastsEachInput) {
  Batch inputs = named("a", counting({3, 1, 2}));
  inputs.set("b", counting({1, 2}));
  for (const std::int64_t size : {1, 4, 6, 100}) {
    const Batch result =
        chunk_layer(identity, inputs, {.chunks = {.chunk_size = size}, .no_batch_dims = 2});
    EXPECT_THAT(result.at("a").shape(), ElementsAre(3, 2, 2));
    EXPECT_THAT(values_of(result.at("a")), ElementsAre(0, 1, 0, 1, 2, 3, 2, 3, 4, 5, 4, 5));
    EXPECT_THAT(values_of(result.at("b")), ElementsAre(0, 1, 0, 1, 0, 1));
  }
}

TEST(ChunkLayer, KeepsTheShapeOfAnEmptyBatch) {
  Batch inputs = named("a", counting({0, 1, 3}));
  inputs.set("b", counting({1, 2}));
  const Batch result = chunk_layer(identity, inputs, {.no_batch_dims = 2});
  EXPECT_THAT(result.at("a").shape(), ElementsAre(0, 2, 3));
}

TEST(ChunkLayer, WritesOrAddsIntoOut) {
  const Batch batch = named("a", counting({4}));
  chunk_layer(identity, batch, {.chunks = {.chunk_size = 3}, .out = batch, .add_into_out = true});
  EXPECT_THAT(values_of(batch.at("a")), ElementsAre(0, 2, 4, 6));
  chunk_layer(identity, named("a", counting({4})), {.out = batch});
  EXPECT_THAT(values_of(batch.at("a")), ElementsAre(0, 1, 2, 3));
}

TEST(ChunkLayer, RefusesWhatDoesNotFit) {
  Batch inputs = named("a", counting({4, 2}));
  const auto with_out = [&](const Batch& out) { chunk_layer(identity, inputs, {.out = out}); };
  EXPECT_ERROR(with_out(named("a", counting({2, 4}))), InvalidInput, "int64 of shape (2, 4)");
  EXPECT_ERROR(with_out(named("a", Array(DType::int32, {4, 2}))), InvalidInput, "it is int32");
  EXPECT_ERROR(with_out(named("b", counting({4, 2}))), InvalidInput, "out has (b)");
  EXPECT_ERROR(chunk_layer(identity, inputs, {.chunks = {.chunk_size = 0}}), InvalidInput,
               "at least 1");
  EXPECT_ERROR(chunk_layer([](const Batch&) { return named("a", counting({1})); }, inputs),
               InvalidInput, "a chunk of 4 rows");
  EXPECT_ERROR(chunk_layer(identity, inputs, {.no_batch_dims = 3}), InvalidInput, "fewer");
  EXPECT_ERROR(chunk_layer(identity, {}), InvalidInput, "no array");
  inputs.set("b", counting({3}));
  EXPECT_ERROR(chunk_layer(identity, inputs), InvalidInput, "4 in 'a' but 3 in 'b'");
}

/// The chunk sizes that a layer with room for `most` rows is given.
Counts sizes_tried(std::int64_t rows, std::int64_t most, const ChunkLayerOptions& options) {
  Counts sizes;
  const auto layer = [&](const Batch& chunk) {
    sizes.push_back(chunk.at("a").shape().front());
    if (sizes.back() > most) throw std::bad_alloc();
    return chunk;
  };
  const Array all = counting({rows});
  EXPECT_THAT(values_of(chunk_layer(layer, named("a", all), options).at("a")),
              ElementsAreArray(values_of(all)));
  return sizes;
}

TEST(AutomaticSize, IsHalvedWhenMemoryRunsOut) {
  EXPECT_THAT(sizes_tried(30, 9, {.chunks = {.max_chunk_size = 20}}),
              ElementsAre(20, 10, 5, 5, 5, 5, 5, 5));
  EXPECT_THROW(sizes_tried(30, 0, {}), std::bad_alloc);
  EXPECT_THROW(sizes_tried(30, 9, {.chunks = {.chunk_size = 10}}), std::bad_alloc);
}

TEST(AutomaticSize, GrowsToTheBudget) {
  ChunkLayerOptions options{.chunks = {.memory_budget = 2000}, .working_bytes_per_row = 84};
  EXPECT_THAT(sizes_tried(80, 80, options), ElementsAre(1, 1, 2, 4, 8, 16, 20, 20, 8));
  EXPECT_THAT(sizes_tried(20, 7, options), ElementsAre(1, 1, 2, 4, 8, 4, 4, 4));
  options.chunks.max_chunk_size = 6;
  EXPECT_THAT(sizes_tried(80, 80, options), Each(Le(6)));
  options.chunks.memory_budget = 99;
  EXPECT_ERROR(sizes_tried(80, 80, options), InvalidInput, "a single row needs 100 bytes");
}

TEST(AutomaticSize, NeverReturnsToOneThatWasOverTheBudget) {
  ChunkPlan plan({100'000}, {.memory_budget = 10'000});
  std::int64_t least_over = 100'000;
  while (plan.measuring()) {
    const std::int64_t rows = plan.chunk()->size();
    ASSERT_LT(rows, least_over);
    if (rows * rows > 10'000) least_over = rows;
    plan.advance(rows * rows);
  }
  EXPECT_THAT(plan.chunk()->size(), testing::AllOf(testing::Ge(50), Le(100)));
}

}  // namespace
}  // namespace headrace
