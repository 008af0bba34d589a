#include <numbers>
#include <numeric>

#include "backend/cuda/device.hpp"
#include "headrace/errors.hpp"
#include "sample/samplers.hpp"
#include "support/expect_error.hpp"
#include "support/samples.hpp"
#include "support/solids.hpp"
#include "support/watched_driver.hpp"

namespace headrace::test {
namespace {

class GpuBatch : public testing::Test {
 protected:
  static constexpr std::int64_t count = 300;

  /// Draws each with its own seed, and holds its rows to the CPU's. Returns the launches.
  int check(const std::vector<Shape>& shapes, SampleRequest request) {
    request.count = count;
    driver_->launches = 0;
    std::vector<std::uint64_t> seeds(shapes.size());
    std::iota(seeds.begin(), seeds.end(), 0);
    const Batch all = sample::sample_stacked(&device_, shapes, request, seeds).to_host();
    for (request.seed = 0; request.seed < shapes.size(); ++request.seed) {
      Batch own;
      for (const auto& [name, array] : all) {
        auto* first =
            static_cast<char*>(array.data()) + request.seed * count * size_of(array.dtype());
        own.set(name, Array(array.dtype(), {count, 1}, {first, [](void*) {}}));
      }
      expect_agreement(shapes[request.seed], sample_points(shapes[request.seed], request), own);
    }
    return driver_->launches;
  }

  static std::unique_ptr<cuda::Driver> tested_driver() {
    const bool is_real = tests_cuda() && cuda::device_for(Backend::cuda()).number() >= 0;
    return is_real ? cuda::gpu_driver(0) : cuda::host_driver();
  }

  WatchedDriver* driver_ = new WatchedDriver(tested_driver());
  cuda::Device device_{std::unique_ptr<cuda::Driver>(driver_)};
};

TEST_F(GpuBatch, ManyShapesTakeAsFewLaunchesAsOne) {
  std::vector<Shape> shapes;
  for (int i = 0; i < 12; ++i) {
    const Shape ring = tessellation(Mesh::from_arrays(torus_mesh(8 + i, 6)));
    shapes.insert(shapes.end(),
                  {ring, sphere({0, 0, 0}, 1 + i), box({-1, -1, -1}, {1, 1, 1}) - ring});
  }
  const SampleRequest interior{.type = SampleType::volume, .dtype = DType::float32};
  EXPECT_EQ(check({shapes[0]}, interior), 4);
  EXPECT_EQ(check(shapes, interior), 4);
  EXPECT_EQ(check(shapes, {.extra = {"part", "face"}, .sequence = Sequence::halton}), 3);

  // The shapes are on the GPU by now.
  driver_->copies = 0;
  check(shapes, interior);
  EXPECT_TRUE(driver_->copies < 20 || !device_.shares_blocks()) << driver_->copies;
}

TEST_F(GpuBatch, WorkThatOutgrowsALaunchIsSplitAnywhere) {
  const Shape ring = tessellation(Mesh::from_arrays(torus_mesh(30, 10, 0.1)));
  driver_->most_tasks = 700;
  for (const DType dtype : {DType::float32, DType::float64}) {
    const SampleRequest options{.type = SampleType::volume, .dtype = dtype};
    EXPECT_GT(check(std::vector(7, ring), options), 10);
  }
}

TEST_F(GpuBatch, EachShapeKeepsItsOwnOrder) {
  const Shape disc = circle({0, 0}, Expr::parse("r"));
  const Parameterization radii = Parameterization().with("r", 1, 2).with("t", -1, 1);
  const std::vector shapes{disc.with_parameters(radii.ordered_by("t")), disc.with_parameters(radii),
                           disc.with_parameters(radii.ordered_by("r", true))};
  EXPECT_EQ(check(shapes, {.type = SampleType::volume, .gradient = false}), 5);
}

TEST_F(GpuBatch, OnlyTheColumnsThatAreAskedForAreMade) {
  const std::vector<std::string> wanted{"sdf", "x"};
  const SampleRequest request{
      .type = SampleType::volume, .count = 5, .columns = wanted, .dtype = DType::float32};
  const Batch batch = sample::sample_one(&device_, sphere({0, 0, 0}, 1), request, 0);
  EXPECT_EQ(batch.names(), wanted);
  EXPECT_ERROR(batch.at("x").values<float>(), InvalidInput, "on a GPU");
}

// The rest run on whichever back end is being tested, and reach what the other tests do not.

TEST(EveryBackend, PiecesThatParametersMoveFarAreFound) {
  const Expr far = Expr::parse("t");
  const Shape specks = sphere({far, far, 0}, 0.01) + sphere({far + 0.01, far, 0}, 0.01);
  const Shape moving = specks.with_parameters(Parameterization().with("t", 0, 100));
  const double lens = std::numbers::pi * 5 / 12;
  EXPECT_NEAR(volume_of(moving) * 1e6, std::numbers::pi * 8 / 3 - lens, 0.04);
  EXPECT_THAT(column(sample_interior(moving, 2000), "sdf"), testing::Each(testing::Le(0.01)));
}

TEST(EveryBackend, OverlappingPatchesCountOnce) {
  const auto square = [](double x) {
    MeshArrays side = box_mesh({0, x, 0}, {1, x + 1, 1});
    side.faces.resize(2);
    return tessellation(Mesh::from_arrays({side.vertices, side.faces}), false);
  };
  const Batch both = sample_boundary(square(0) + square(0.5), 3000);
  EXPECT_NEAR(area_sum(both), 1.5, 0.005);
  const auto shared =
      std::ranges::count_if(column(both, "y"), [](double y) { return y > 0.5 && y < 1; });
  EXPECT_NEAR(shared, 1000, 100);
  sample_boundary(square(0.5).translate({0.5, 0, 0}) + box({0, 0, 0}, {1, 1, 1}), 1000);
}

TEST(EveryBackend, RemotePointsKeepTheirDistance) {
  const Shape cube = tessellation(Mesh::from_arrays(box_mesh()));
  for (const Shape& shape : {cube, cube + sphere({3, 0, 0}, 1)}) {
    EXPECT_NEAR(sdf_at(shape, {{3e200, 0, 4e200}})[0] / 5e200, -1, 1e-12);
  }
}

TEST(EveryBackend, LongCallsAndFlatShapesAreWhole) {
  const Shape plate = rectangle({0, 0}, {2, 1}) - circle({1, 0.5}, 0.25);
  const Batch near = sample_near_surface(plate, 70'000, 0.01, {.dtype = DType::float32});
  EXPECT_THAT(column(near, "sdf"), testing::Each(testing::DoubleNear(0, 0.06)));
  const Array grid = sdf_grid(plate, {201, 301, 1});
  EXPECT_NEAR(grid.values<float>()[100 * 301 + 150], -0.25, 1e-6);
  EXPECT_EQ(sample_interior(plate, 0).at("x").size(), 0);
}

}  // namespace
}  // namespace headrace::test
