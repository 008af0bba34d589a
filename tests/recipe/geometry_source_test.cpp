#include "headrace/geometry_source.hpp"

#include <cstdlib>
#include <latch>

#include "backend/backend.hpp"
#include "headrace/errors.hpp"
#include "headrace/loader.hpp"
#include "headrace/primitives.hpp"
#include "io/scratch.hpp"
#include "support/expect_error.hpp"
#include "support/samples.hpp"

namespace headrace {
namespace {

using GeometrySource = test::Scratch;

TEST_F(GeometrySource, GivesTheSamplersPointsWithOrWithoutDistances) {
  const Shape ball =
      sphere({0, 0, 0}, Expr::variable("r")).with_parameters(Parameterization().with("r", 1, 2));
  const Item item{.seed = 3, .epoch = 4};
  GeometryOptions options{.num_points = 700, .sample_type = SampleType::volume};
  const Batch all = sample_interior(
      ball, 700,
      {.compute_sdf_derivatives = true, .seed = item.item_seed(), .dtype = DType::float32});
  EXPECT_TRUE(test::same_bits(geometry_source({ball}, options).fetch(item), all));

  options.requested_vars = {"r", "area", "y"};
  const Batch some = geometry_source({ball}, options).fetch(item);
  EXPECT_EQ(some.names(), options.requested_vars);
  for (const std::string& name : some.names()) {
    EXPECT_EQ(test::column(some, name), test::column(all, name));
  }
  EXPECT_ERROR(geometry_source({"absent.stl", "pump.stl"}).fetch({}), ItemError, "absent.stl");
}

TEST_F(GeometrySource, SamplesOnTheGpuThatIsCurrentWhenTheEpochStarts) {
  setenv("HEADRACE_CUDA_ON_HOST", "1", 1);
  const std::filesystem::path path = folder / "patch.obj";
  std::ofstream(path) << "v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n";
  const GeometryOptions options{.num_points = 2000, .backend = Backend::cuda()};
  for (const ShapeOrPath& input : {ShapeOrPath(path), ShapeOrPath(sphere({0, 0, 0}, 1))}) {
    Loader loader(geometry_source(std::vector(6, input), options), {.batch_size = 2});
    for (const int number : {3, 1}) {
      const GpuScope current(number);
      int batches = 0;
      for (auto epoch = loader.next_epoch(); const auto batch = epoch.next(); ++batches) {
        EXPECT_EQ(batch->at("x").gpu(), backend::open(Backend::cuda(number)));
      }
      EXPECT_EQ(batches, 3);
    }
  }
  EXPECT_NE(backend::open(Backend::cuda(1)), backend::open(Backend::cuda(3)));
  unsetenv("HEADRACE_CUDA_ON_HOST");
}

/// Each item's preparing waits until all of its batch's have begun.
class Rendezvous final : public Source::Impl {
 public:
  static constexpr int rows = 6;

  Rendezvous() : Impl({.size = rows, .gathers = true, .prepares = true}) {}

  std::shared_ptr<const void> prepare(const Item& item) const override {
    if (item.epoch == 0) begun_.arrive_and_wait();
    return held_;
  }
  Batch fetch(const Item& /*item*/) const override {
    Batch item;
    item.set("holders",
             Array::copy_of<std::int64_t>(std::array<std::int64_t, 1>{held_.use_count()}, {1}));
    return item;
  }
  std::uint64_t fingerprint() const override { return 0; }

 private:
  mutable std::latch begun_{rows};
  std::shared_ptr<int> held_ = std::make_shared<int>();
};

TEST_F(GeometrySource, TheItemsOfAGatheredBatchArePreparedOnAllWorkersAndHeld) {
  const Source source = Source(std::make_shared<Rendezvous>()).take(Rendezvous::rows);
  Loader loader(source,
                {.batch_size = Rendezvous::rows, .prefetch = 1, .num_workers = Rendezvous::rows});
  const std::optional<Batch> batch = loader.next_epoch().next();
  EXPECT_EQ(batch.value_or(Batch()).at("holders").values<std::int64_t>()[0], 1 + Rendezvous::rows);
}

TEST_F(GeometrySource, WorkersShareACacheOfAnySize) {
  std::vector<ShapeOrPath> paths;
  for (int side = 1; side <= 5; ++side) {
    const std::filesystem::path path = folder / (std::to_string(side) + ".obj");
    std::ofstream(path) << "v 0 0 0\nv " << side << " 0 0\nv 0 2 0\nf 1 2 3\n";
    paths.emplace_back(path);
  }
  for (const std::int64_t budget : {0, 1'000'000, 100'000'000}) {
    const Source source =
        geometry_source(paths, {.num_points = 1, .airtight = false, .cache_bytes = budget});
    Loader loader(source.repeat(20), {.batch_size = 10, .shuffle = true, .num_workers = 4});
    for (const Batch& batch : loader.next_epoch()) {
      for (std::size_t row = 0; row < 10; ++row) {
        EXPECT_FLOAT_EQ(batch.at("area").values<float>()[row],
                        batch.at("index").values<std::int64_t>()[row] % 5 + 1);
      }
    }
  }
}

}  // namespace
}  // namespace headrace
