#include "headrace/geometry_source.hpp"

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
