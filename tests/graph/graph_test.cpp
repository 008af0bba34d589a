// The paths that handle raw memory, for the sanitizers. The Python tests check the rest.

#include <algorithm>
#include <iterator>
#include <numeric>

#include "headrace/errors.hpp"
#include "headrace/graphs.hpp"
#include "headrace/loader.hpp"
#include "io/scratch.hpp"
#include "support/expect_error.hpp"

namespace headrace {
namespace {

Source mixed_graphs(std::int64_t largest) {
  return synthetic_graphs({.num_graphs = 200, .sizes = {{1, 0}, {5, 20}, {largest, 4 * largest}}});
}

void expect_same_values(const Batch& found, const Batch& due) {
  ASSERT_EQ(found.names(), due.names());
  for (const auto& [name, array] : due) {
    EXPECT_EQ(found.at(name).shape(), array.shape()) << name;
    const Array ours = found.at(name).as(DType::int64);
    const Array theirs = array.as(DType::int64);
    EXPECT_TRUE(std::ranges::equal(ours.values<std::int64_t>(), theirs.values<std::int64_t>()))
        << name;
  }
}

using Graphs = test::Scratch;

TEST_F(Graphs, AreTheSameWhenStoredJoinedOneByOneOrReadBack) {
  for (const std::int64_t largest : {17, 300}) {
    const Source graphs = mixed_graphs(largest);
    save_graphs(graphs, folder / "ogb");
    const LoaderOptions options{.batch_size = 64, .shuffle = true};
    for (const Source& other : {graphs_from_arrays(graphs_to_arrays(graphs)), graphs.cache(),
                                read_ogb(folder / "ogb").graphs}) {
      auto epoch = Loader(other, options).next_epoch();
      for (const Batch& due : Loader(graphs, options).next_epoch()) {
        expect_same_values(*epoch.next(), due);
      }
    }
  }
}

TEST(Packs, HoldEveryGraphOnceAnEpoch) {
  SyntheticOptions options{.num_graphs = 150, .sizes = {}};
  for (std::int64_t nodes = 1; nodes < 60; ++nodes) options.sizes.push_back({nodes, 2 * nodes - 2});
  const Source graphs = synthetic_graphs(options);
  std::vector<std::int64_t> all(graphs.size());
  std::iota(all.begin(), all.end(), 0);
  Loader loader(packed_graphs(graphs, {128, 256, 8}, {.dense = true}), {.batch_size = 8});
  for (int epoch = 0; epoch < 2; ++epoch) {
    std::vector<std::int64_t> seen;
    for (const Batch& batch : loader.next_epoch()) {
      std::ranges::remove_copy(batch.at("graph_ids").values<std::int64_t>(),
                               std::back_inserter(seen), -1);
    }
    std::ranges::sort(seen);
    EXPECT_EQ(seen, all);
  }
  EXPECT_ERROR(synthetic_packs(options, 2), InvalidInput, "graphs of one size");
  EXPECT_ERROR(synthetic_packs({.num_graphs = 7}, 2), InvalidInput, "divide num_graphs");
}

TEST(PointGraphs, JoinNeighboursOnALine) {
  const std::vector<double> line{0, 1, 3, 7};
  Batch points;
  points.set("x", Array::copy_of<double>(line, {1, 4, 1}));
  const Batch graph = point_graphs(array_source(points), {.k = 1, .radius = 2}).fetch({});
  EXPECT_TRUE(std::ranges::equal(graph.at("edge_index").values<std::int64_t>(),
                                 std::vector{1, 0, 1, 0, 1, 2}));
  EXPECT_TRUE(
      std::ranges::equal(graph.at("edge_attr").values<double>(), std::vector{1, 1, -1, 1, -2, 2}));
}

}  // namespace
}  // namespace headrace
