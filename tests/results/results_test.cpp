// The C++ interface. tests/python/test_results_*.py compare with VTK and zarr-python.

#include "headrace/results.hpp"

#include <fstream>
#include <numeric>

#include <gmock/gmock.h>

#include "headrace/primitives.hpp"
#include "io/scratch.hpp"
#include "results/forms.hpp"

namespace headrace::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatEq;

std::vector<float> floats(const Batch& rows, std::string_view name) {
  const auto values = rows.at(name).values<float>();
  return {values.begin(), values.end()};
}

using Results = Scratch;

TEST_F(Results, EveryFormGivesRowsAndASurface) {
  for (const auto& [name, bytes] : result_forms()) {
    SCOPED_TRACE(name);
    Result::from_bytes({{bytes}}).save(folder / "saved.vtu");
    const Result result = Result::from_file(folder / "saved.vtu");
    const Batch rows = result.rows({.distance_to = sphere({0.5, 0.5, 0}, 1)});
    EXPECT_THAT(floats(rows, "area"), ElementsAre(FloatEq(1), FloatEq(1.0F / 3)));
    EXPECT_THAT(floats(rows, "sdf"), ElementsAre(FloatEq(0.5), FloatEq(-0.25)));
    EXPECT_THAT(floats(rows, "p"), ElementsAre(1, 2));
    EXPECT_THAT(result.edges().shape(), ElementsAre(2, 32));
    EXPECT_EQ(result.field_data().at(0).name, "time");
    EXPECT_NEAR(Mesh::from_file(folder / "saved.vtu").info().volume.value_or(0), 4.0 / 3, 1e-12);
  }
}

TEST_F(Results, AStoreDrawsAsItsFileDoes) {
  constexpr int count = 10'000;
  {
    std::ofstream file(folder / "cloud.vtk");
    file << "# vtk DataFile Version 3.0\ncloud\nASCII\nDATASET POLYDATA\nPOINTS " << count
         << " float\n";
    for (int i = 0; i < count; ++i) file << i << " 0 0\n";
  }
  const PrepareOptions options{.rows = {.at = At::points}, .rank = 0, .world_size = 1};
  EXPECT_EQ(prepare({folder / "*.vtk"}, folder / "store", options).written, 1);
  EXPECT_EQ(prepare({folder / "*.vtk"}, folder / "store", options).already_there, 1);
  for (const bool weighted : {false, true}) {
    const ResultSourceOptions draw{.num_points = 700, .weighted = weighted, .at = At::points};
    const Batch stored = result_source({folder / "store"}, draw).fetch({.seed = 3});
    const std::vector<float> areas = floats(stored, "area");
    EXPECT_NEAR(std::accumulate(areas.begin(), areas.end(), 0.0), count, 0.01);
    EXPECT_EQ(floats(stored, "x"),
              floats(result_source({folder / "cloud.vtk"}, draw).fetch({.seed = 3}), "x"));
  }
}

}  // namespace
}  // namespace headrace::test
