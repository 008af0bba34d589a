// The C++ interface, and the paths that handle raw memory. The Python tests check the rest.

#include <cmath>
#include <set>

#include "headrace/headrace.hpp"
#include "support/expect_error.hpp"
#include "support/solids.hpp"

namespace headrace {
namespace {

double length_in(const Batch& item, const std::string& prefix, std::size_t row) {
  const auto at = [&](const char* axis) { return item.at(prefix + axis).values<float>()[row]; };
  return std::hypot(at("x"), at("y"), at("z"));
}

TEST(Augment, TurnsAndScalesABallsPointsAndFields) {
  const auto add_fields = [](Batch item) {
    for (const int width : {3, 6, 9}) {
      const Array identity(DType::float32, {37, width});
      for (int i = 0; i < 37 * width; ++i) {
        const int k = i % width;
        identity.values<float>()[i] = (width == 9 ? k % 4 == 0 : k < 3) ? 1 : 0;
      }
      item.set(std::to_string(width), identity);
    }
    return item;
  };
  const Source plain = geometry_source({sphere({0, 0, 0}, 1)}, {.num_points = 37}).map(add_fields);
  const Source moved =
      augment(plain, {.rotate = RandomRotation(), .scale = {{2, 2}}, .mirror = "x"});
  const Batch before = plain.fetch({}), after = moved.fetch({});
  EXPECT_NE(after.at("3").values<float>()[0], 1);
  for (std::size_t row = 0; row < 37; ++row) {
    EXPECT_NEAR(length_in(after, "", row), 2, 1e-5);
    EXPECT_NEAR(length_in(after, "normal_", row), 1, 1e-5);
  }
  for (const char* tensor : {"6", "9"}) {
    for (std::size_t i = 0; i < before.at(tensor).size(); ++i)
      EXPECT_NEAR(after.at(tensor).values<float>()[i], before.at(tensor).values<float>()[i], 1e-5);
  }
  EXPECT_ERROR(augment(standardize(plain, statistics(plain, {"3"})), {.mirror = "x"}), InvalidInput,
               "augment first");
}

TEST(Standardize, IsUndoneForAnyWidth) {
  const Array values(DType::float64, {1, 300, 7});
  for (std::size_t i = 0; i < values.size(); ++i) values.values<double>()[i] = 1.0 * i;
  Batch arrays;
  arrays.set("u", values);
  const Source source = array_source(arrays);
  const Statistics found = statistics(source, {"u"});
  EXPECT_DOUBLE_EQ(found.at("u").mean[2], 2 + 7 * 149.5);
  EXPECT_DOUBLE_EQ(found.at("u").std[2], 7 * std::sqrt((300 * 300 - 1) / 12.0));
  const Batch undone = unstandardize(standardize(source, found).fetch({}), found);
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_NEAR(undone.at("u").values<double>()[i], 1.0 * i, 1e-9);
}

TEST(RandomMap, GivesEachStageAndEpochASeedOfItsOwn) {
  std::set<std::uint64_t> seeds;
  const auto note = [&](Batch item, std::uint64_t seed) {
    seeds.insert(seed);
    return item;
  };
  const Source source = geometry_source({sphere({0, 0, 0}, 1)}).random_map(note).random_map(note);
  for (const std::uint64_t epoch : {0, 1, 0}) source.fetch({.epoch = epoch});
  EXPECT_EQ(seeds.size(), 4);
}

TEST(Collections, NormalizedEdgesOfOverlappingBoxes) {
  MeshArrays both = test::box_mesh({0, 0, 0}, {2, 2, 2});
  const MeshArrays other = test::box_mesh({1, 1, 1}, {3, 3, 3});
  both.parts.clear();
  both.face_parts.clear();
  both.vertices.insert(both.vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const Face& face : other.faces)
    both.faces.push_back({face[0] + 8, face[1] + 8, face[2] + 8});
  const Batch item =
      geometry_source({tessellation(Mesh::from_arrays(both))},
                      {.sample_type = SampleType::edges, .normalize = Normalize::unit_box})
          .fetch({});
  EXPECT_FLOAT_EQ(item.at("scale").values<float>()[0], 3);
  EXPECT_FLOAT_EQ(item.at("area").values<float>()[999], 48.0 / 3 / 1000);
}

}  // namespace
}  // namespace headrace
