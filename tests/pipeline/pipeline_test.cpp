// These also run under ThreadSanitizer, built with src/base and src/pipeline alone.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include <gmock/gmock.h>

#include "base/progress.hpp"
#include "headrace/data_module.hpp"
#include "headrace/errors.hpp"
#include "pipeline/permutation.hpp"
#include "support/expect_error.hpp"
#include "support/thread_count.hpp"

namespace headrace {
namespace {

using Numbers = std::vector<std::int64_t>;
using std::chrono::microseconds;
using testing::ElementsAre;

Array array_of(const Numbers& values) {
  return Array::copy_of<std::int64_t>(values, {std::ssize(values)});
}

Numbers column(const Batch& batch, std::string_view name) {
  const Array array = batch.at(name).as(DType::int64);
  const auto values = array.values<const std::int64_t>();
  return {values.begin(), values.end()};
}

/// Item i is its number and a draw. If ragged, the number comes i % 3 + 1 times.
class Probe : public Source::Impl {
 public:
  struct Options {
    std::int64_t size = 10;
    bool ragged = false;
    /// Slow items go through the workers, and the rest do not.
    microseconds delay{0};
    std::function<void(const Item&)> on_fetch{};
  };

  explicit Probe(Options options)
      : Impl({.size = options.size, .ragged = options.ragged}), options_(std::move(options)) {}

  Batch fetch(const Item& item) const override {
    if (options_.on_fetch) options_.on_fetch(item);
    std::this_thread::sleep_for(options_.delay * (item.item_seed() % 3));
    Batch batch;
    batch.set("id", array_of(Numbers(options_.ragged ? item.index % 3 + 1 : 1, item.index)));
    batch.set("draw", array_of({static_cast<std::int64_t>(item.item_seed())}));
    return batch;
  }

  Batch collate(std::span<const Batch> items) const override {
    if (!options_.ragged) return Impl::collate(items);
    Batch batch;
    for (const std::string& name : items.front().names()) {
      Numbers joined;
      for (const Batch& item : items) std::ranges::copy(column(item, name), back_inserter(joined));
      batch.set(name, array_of(joined));
    }
    return batch;
  }

  void mark_filler(const Batch& batch, std::span<const bool> mask) const override {
    for (std::size_t row = 0; row < mask.size() && options_.ragged; ++row) {
      if (!mask[row]) batch.at("draw").values<std::int64_t>()[row] = 0;
    }
  }

  std::uint64_t fingerprint() const override { return options_.ragged ? 1 : 2; }

 private:
  Options options_;
};

Source probe(Probe::Options options) { return Source(std::make_shared<Probe>(std::move(options))); }

Source failing_at(const std::set<std::int64_t>& faulty) {
  return probe({.delay = microseconds(40), .on_fetch = [faulty](const Item& item) {
                  if (faulty.contains(item.index)) throw InvalidInput("corrupt");
                }});
}

/// The rest of an epoch, with its batches joined.
Numbers drain(Loader::Epoch epoch, std::string_view name) {
  Numbers all;
  for (const Batch& batch : epoch) std::ranges::copy(column(batch, name), back_inserter(all));
  return all;
}

Numbers epoch_of(const Source& source, std::string_view name, LoaderOptions options = {}) {
  return drain(Loader(source, std::move(options)).next_epoch(), name);
}

Numbers count_to(std::int64_t size) {
  Numbers all(size);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Numbers sorted(Numbers values) {
  std::ranges::sort(values);
  return values;
}

std::size_t distinct(const Numbers& values) {
  return std::set(values.begin(), values.end()).size();
}

/// The ranks of one run, stepped together.
class World {
 public:
  World(const Source& source, LoaderOptions options, int size, const LoaderState* state = nullptr) {
    options.world_size = size;
    for (options.rank = 0; *options.rank < size; ++*options.rank) {
      loaders.emplace_back(source, options);
      if (state != nullptr) loaders.back().load_state(*state);
      epochs_.push_back(loaders.back().next_epoch());
    }
  }

  /// Adds a step's rows to `rows`, unless the epoch is over.
  bool step() {
    std::size_t ended = 0;
    for (Loader::Epoch& epoch : epochs_) {
      const std::optional<Batch> batch = epoch.next();
      ended += batch ? 0 : 1;
      for (const auto& [name, array] : batch.value_or(Batch())) {
        std::ranges::copy(column(*batch, name), back_inserter(rows[name]));
      }
    }
    EXPECT_TRUE(ended == 0 || ended == epochs_.size()) << "the ranks took unequal steps";
    return ended == 0;
  }

  World& finish() {
    while (step()) continue;
    return *this;
  }

  Numbers real(const std::string& name) {
    Numbers kept;
    for (std::size_t i = 0; i < rows["mask"].size(); ++i) {
      EXPECT_EQ(rows["mask"][i] == 0, rows["index"][i] == -1);
      if (rows["mask"][i] != 0) kept.push_back(rows[name][i]);
    }
    return kept;
  }

  std::vector<Loader> loaders;
  std::map<std::string, Numbers> rows;

 private:
  std::vector<Loader::Epoch> epochs_;
};

TEST(Permutation, IsOneForEverySize) {
  for (const std::int64_t size : {1, 2, 3, 63, 64, 65, 128, 1000, 4097}) {
    Numbers order = count_to(size);
    std::ranges::transform(order, order.begin(), pipeline::Permutation(size, Key(size)));
    EXPECT_EQ(sorted(order), count_to(size));
  }
}

TEST(Permutation, MakesAllOrdersOfAFewItemsEquallyLikely) {
  std::map<Numbers, double> counts;
  for (int seed = 0; seed < 12'000; ++seed) {
    const pipeline::Permutation order(5, Key(seed));
    ++counts[{order(0), order(1), order(2), order(3)}];
  }
  double chi_square = 0;
  for (const auto& [order, count] : counts) chi_square += (count - 100) * (count - 100) / 100;
  EXPECT_EQ(counts.size(), 120);
  EXPECT_LT(chi_square, 119 + 4 * 15.5);
}

TEST(Permutation, ScattersNeighboursAcrossAHugeRange) {
  constexpr std::int64_t size = 1'000'000'000'007;
  const pipeline::Permutation order(size, Key(1));
  double gaps = 0;
  for (int i = 0; i < 10'000; ++i) gaps += std::abs(order(i + 1) - order(i));
  EXPECT_NEAR(gaps / 10'000 / size, 1.0 / 3, 0.01);
}

TEST(Loader, RanksJoinToOneAndResumeOnAnyLayout) {
  const test::ThreadCount threads(3);
  std::mt19937 random(7);
  const auto up_to = [&](int most) { return static_cast<int>(random() % most) + 1; };
  for (int trial = 0; trial < 150; ++trial) {
    SCOPED_TRACE(trial);
    const int size = up_to(40);
    const int ranks = up_to(4);
    const Source source = probe({.size = size, .delay = microseconds(trial % 3 == 0 ? 30 : 0)});
    const auto any_options = [&] {
      return LoaderOptions{.batch_size = up_to(6),
                           .shuffle = trial % 2 == 0,
                           .seed = static_cast<std::uint64_t>(trial),
                           .prefetch = up_to(4) - 1,
                           .num_workers = up_to(4) - 1};
    };
    LoaderOptions options = any_options();
    options.drop_last = trial % 5 == 0 && options.batch_size * ranks <= size;
    LoaderOptions joint = options;
    joint.batch_size *= ranks;

    World whole(source, joint, 1);
    EXPECT_EQ(World(source, options, ranks).finish().rows, whole.finish().rows);
    EXPECT_EQ(std::ssize(whole.rows["id"]), whole.loaders[0].size() * joint.batch_size);
    EXPECT_EQ(whole.real("id"), whole.real("index"));
    if (options.drop_last) {
      EXPECT_EQ(distinct(whole.real("id")), size - size % joint.batch_size);
      continue;
    }
    EXPECT_EQ(sorted(whole.real("id")), count_to(size));

    World before(source, options, ranks);
    for (int steps = up_to(whole.loaders[0].size() + 1) - 1; steps > 0; --steps) before.step();
    const LoaderState state = before.loaders.back().state();
    EXPECT_EQ(state, before.loaders.front().state());
    World after(source, any_options(), up_to(4), &state);
    after.rows = before.rows;
    EXPECT_EQ(after.finish().real("draw"), whole.real("draw"));
    EXPECT_EQ(after.loaders[0].state(), whole.loaders[0].state());
  }
}

TEST(Loader, EachEpochIsFreshAndCanBeChosen) {
  const Source source = probe({.size = 30, .delay = microseconds(20)});
  Loader loader(source, {.batch_size = 5, .shuffle = true});
  Loader::Epoch first = loader.next_epoch();
  Loader::Epoch second = loader.next_epoch();
  const Numbers draws = drain(first, "draw");
  EXPECT_EQ(loader.state().epoch, 1) << "an older epoch does not move the state";
  EXPECT_NE(sorted(drain(second, "draw")), sorted(draws));
  loader.set_epoch(0);
  EXPECT_EQ(drain(loader.next_epoch(), "draw"), draws);

  loader.next_epoch().next();
  loader.load_state(LoaderState::deserialize(loader.state().serialize()));
  loader.set_epoch(1);
  EXPECT_EQ(loader.steps_left(), 5);

  Loader same(source, {.batch_size = 5, .shuffle = true, .same_points = true});
  const Numbers held_out = drain(same.next_epoch(), "draw");
  EXPECT_EQ(std::ranges::find_first_of(held_out, draws), held_out.end());
  const Numbers again = drain(same.next_epoch(), "draw");
  EXPECT_NE(again, held_out);
  EXPECT_EQ(sorted(again), sorted(held_out));
}

TEST(Loader, WorkersTakeTurnsFromAnyPlace) {
  const Source source = probe({.size = 23, .delay = microseconds(40)});
  const LoaderOptions options{.batch_size = 2, .shuffle = true};
  for (const int workers : {2, 3, 9}) {
    for (const std::int64_t delivered : {0, 5, 22}) {
      const auto rest_for = [&](Shard worker) {
        Loader loader(source, options);
        loader.next_epoch().next();  // Its prefetcher is then for another rank.
        LoaderState state = loader.state();
        state.delivered = delivered;
        loader.load_state(state);
        loader.set_shard({1, 2}, worker);
        return drain(loader.next_epoch(), "draw");
      };
      Numbers all;
      for (int id = 0; id < workers; ++id) {
        std::ranges::copy(rest_for({id, workers}), back_inserter(all));
      }
      EXPECT_EQ(sorted(all), sorted(rest_for({})));
    }
  }
}

TEST(Loader, OpensTheStateOfVersionOne) {
  using namespace std::string_view_literals;
  Loader loader(probe({}), {.shuffle = true, .seed = 5});
  constexpr auto four_items_into_epoch_two =
      "HRLOAD\r\n\1\0\0\0\2\0\0\0\0\0\0\0\n\0\0\0\0\0\0\0\5\0\0\0\0\0\0\0\1\0"
      "\2\0\0\0\0\0\0\0\4\0\0\0\0\0\0\0\xfa\x09\xf1\x06"sv;
  loader.load_state(LoaderState::deserialize(four_items_into_epoch_two));
  EXPECT_THAT(drain(loader.next_epoch(), "id"), ElementsAre(1, 3, 9, 8, 0, 7));
}

TEST(Loader, LeavesRaggedBatchesShort) {
  const Source source = probe({.size = 7, .ragged = true});
  const auto on_rank = [&](int rank, std::string_view name) {
    return epoch_of(source, name, {.batch_size = 3, .rank = rank, .world_size = 2});
  };
  EXPECT_THAT(on_rank(0, "id"), ElementsAre(0, 1, 1, 2, 2, 2, 6));
  EXPECT_THAT(on_rank(0, "index"), ElementsAre(0, 1, 2, 6));
  EXPECT_THAT(on_rank(1, "index"), ElementsAre(3, 4, 5, -1));
  EXPECT_EQ(on_rank(1, "draw").back(), 0);

  const Source both = side_by_side({{"graph", source.take(2)}, {"cloud", probe({.size = 2})}});
  const Batch batch = *Loader(both.cache(), {.batch_size = 3}).next_epoch().next();
  EXPECT_THAT(column(batch, "graph/id"), ElementsAre(0, 1, 1));
  EXPECT_THAT(batch.at("cloud/id").shape(), ElementsAre(2, 1));
}

TEST(Loader, RaisesAnErrorAtItsTurnAndGoesOn) {
  Loader loader(failing_at({0, 4, 5}), {.batch_size = 4, .prefetch = 4});
  Loader::Epoch epoch = loader.next_epoch();
  EXPECT_ERROR(epoch.next(), ItemError, "item 0: corrupt");
  EXPECT_ERROR(epoch.next(), ItemError, "item 4: corrupt");
  EXPECT_EQ(loader.state().delivered, 0);
  EXPECT_THAT(drain(epoch, "index"), ElementsAre(8, 9, -1, -1)) << "filler is no item's turn";
}

TEST(Loader, SkipsAlikeOnAnyLayout) {
  std::vector<std::string> told;
  LoaderOptions options{.batch_size = 2, .skip_errors = true};
  options.on_warning = [&](const ItemWarning& warning) { told.push_back(warning.message); };
  World two(failing_at({0, 2, 3}), options, 2);
  EXPECT_THAT(two.finish().real("id"), ElementsAre(1, 4, 5, 6, 7, 8, 9));
  EXPECT_THAT(told, ElementsAre("skipped item 0: corrupt", "skipped item 2: corrupt",
                                "skipped item 3: corrupt"));
  options.batch_size = 4;
  EXPECT_EQ(World(failing_at({0, 2, 3}), options, 1).finish().rows, two.rows);
  EXPECT_ERROR(epoch_of(failing_at({0, 1}).take(2), "id", options), ItemError, "item 0: corrupt");
}

TEST(Loader, WorksNoFurtherAheadThanAsked) {
  std::atomic<int> fetched = 0;
  const Source source = probe({.size = 1000, .on_fetch = [&](const Item&) { ++fetched; }});
  Loader loader(source, {.batch_size = 4, .prefetch = 3});
  loader.next_epoch().next();
  while (fetched < 16) std::this_thread::yield();
  std::this_thread::sleep_for(microseconds(5000));
  EXPECT_EQ(fetched, 16);
}

TEST(Loader, ACancelledWaitLosesNoBatch) {
  for (const int prefetch : {0, 2}) {
    std::atomic<bool> open = false;
    const Source source = probe({.on_fetch = [&](const Item&) {
      while (!open) report_progress("stuck", 0);
    }});
    Loader::Epoch epoch = Loader(source, {.prefetch = prefetch, .skip_errors = true}).next_epoch();
    {
      int calls = 0;
      const Watcher watcher([&](std::string_view, double) {
        if (++calls == 2) throw std::runtime_error("stop");
      });
      EXPECT_ERROR(epoch.next(), std::runtime_error, "stop");
    }
    Loader(source).next_epoch();  // Its workers are stuck until it cancels them.
    open = true;
    EXPECT_EQ(drain(epoch, "index"), count_to(10));
  }
}

TEST(Loader, ThreadsShareAnEpoch) {
  Loader loader(probe({.size = 90, .delay = microseconds(20)}).cache().repeat(2),
                {.batch_size = 3});
  Loader::Epoch epoch = loader.next_epoch();
  std::array<Numbers, 3> seen;
  const auto read = [&](Numbers& own) {
    while (const auto batch = epoch.next()) {
      std::ranges::copy(column(*batch, "index"), back_inserter(own));
      EXPECT_LE(loader.state().delivered, 180);
    }
  };
  {
    const std::jthread first(read, std::ref(seen[0]));
    const std::jthread second(read, std::ref(seen[1]));
  }
  std::ranges::merge(seen[0], seen[1], back_inserter(seen[2]));
  EXPECT_EQ(seen[2], count_to(180));
}

TEST(Source, ViewsKeepEachItemsDraw) {
  const Source source = probe({.size = 20});
  const Numbers draws = epoch_of(source, "draw");
  EXPECT_EQ(epoch_of(source.take(3), "draw"), Numbers(draws.begin(), draws.begin() + 3));
  EXPECT_THAT(epoch_of(source.select({7, 2}), "draw"), ElementsAre(draws[7], draws[2]));
  const std::vector<Source> parts = source.split({0.7, 0, 0.3}, 4);
  EXPECT_EQ(parts[0].size(), 14);
  Numbers joined = epoch_of(parts[0], "draw");
  std::ranges::copy(epoch_of(parts[2], "draw"), back_inserter(joined));
  EXPECT_NE(joined, draws);
  EXPECT_EQ(sorted(joined), sorted(draws));
}

TEST(Source, CopiesDrawFreshPointsUnlessCached) {
  const Source source = probe({.size = 4});
  EXPECT_EQ(distinct(epoch_of(source.repeat(3).repeat(2), "draw")), 24);
  EXPECT_EQ(distinct(epoch_of(source.cache().repeat(3), "draw")), 4);
  EXPECT_EQ(distinct(epoch_of(source.repeat(3).cache(), "draw")), 12);
  const Source joined = concatenate({source, source.take(0), source.take(2)});
  EXPECT_THAT(epoch_of(joined, "id"), ElementsAre(0, 1, 2, 3, 0, 1));
  EXPECT_EQ(distinct(epoch_of(joined, "draw")), 6);
  const Source pair = side_by_side({{"a", source}, {"b", source}});
  EXPECT_NE(epoch_of(pair, "a/draw"), epoch_of(pair, "b/draw"));
}

TEST(Source, MapRunsWhereItIsToldTo) {
  const auto here = std::this_thread::get_id();
  std::atomic<int> fetched_elsewhere = 0;
  const Source slow = probe({.delay = microseconds(100), .on_fetch = [&](const Item&) {
                               fetched_elsewhere += std::this_thread::get_id() != here ? 1 : 0;
                             }});
  int calls = 0;
  const auto negate = [&](Batch item) {
    EXPECT_EQ(std::this_thread::get_id(), here);
    ++calls;
    item.at("id").values<std::int64_t>()[0] *= -1;
    return item;
  };
  Loader loader(slow.map(negate, {.on_calling_thread = true}).cache().take(3), {.batch_size = 3});
  for (int i = 0; i < 3; ++i) EXPECT_THAT(drain(loader.next_epoch(), "id"), ElementsAre(0, -1, -2));
  EXPECT_EQ(calls, 3);
  EXPECT_GE(fetched_elsewhere, 3);
}

TEST(Source, ArraysGatherAsTheyFetch) {
  Batch arrays;
  arrays.set("pair", array_of(count_to(24)).reshaped({12, 2}));
  const Source source = array_source(arrays).split({0.5, 0.5})[1].repeat(3);
  const LoaderOptions options{.batch_size = 4, .shuffle = true};
  const Source one_by_one = source.map([](Batch item) { return item; });
  EXPECT_EQ(epoch_of(source, "pair", options), epoch_of(one_by_one, "pair", options));
  EXPECT_THAT(column(array_source(arrays).fetch({.index = 5}), "pair"), ElementsAre(10, 11));
}

TEST(DataModule, MakesEachSplitWhenItIsNeeded) {
  int made = 0;
  const std::function<Source()> factory = [&] {
    ++made;
    return probe({});
  };
  const DataModuleOptions options{
      .train = {factory, 4, true}, .val = {factory, 3}, .shared = {.drop_last = true}};
  DataModule data(options);
  EXPECT_EQ(data.state(), std::nullopt);
  const Numbers val = drain(data.loader(Split::val).next_epoch(), "draw");
  EXPECT_EQ(val.size(), 12);
  EXPECT_EQ(drain(data.loader(Split::val).next_epoch(), "draw"), val);
  EXPECT_EQ(made, 1);
  EXPECT_ERROR(data.loader(Split::test), InvalidInput, "no test dataset");

  Loader::Epoch train = data.loader(Split::train).next_epoch();
  for (const std::int64_t draw : column(*train.next(), "draw")) {
    EXPECT_EQ(std::ranges::count(val, draw), 0);
  }
  DataModule resumed(options);
  resumed.load_state(*data.state());
  EXPECT_EQ(made, 2);
  const Numbers rest = drain(resumed.loader(Split::train).next_epoch(), "draw");
  EXPECT_EQ(rest.size(), 4);
  EXPECT_EQ(rest, drain(train, "draw"));
}

}  // namespace
}  // namespace headrace
