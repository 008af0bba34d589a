#include <gmock/gmock.h>

#include "support/brute_force.hpp"
#include "support/samples.hpp"
#include "support/solids.hpp"

namespace headrace::test {
namespace {

using math::to_vec3;

const std::vector<std::string> all_extras{"part", "face", "closest"};

TEST(Hits, TheClosestPointIsAsFarAsTheSignedDistanceSays) {
  const Shape ring = tessellation(Mesh::from_arrays(torus_mesh(30, 10, 0.1)));
  for (const Shape& shape : {ring, ring.rotate(1, {1, 2, 3}).scale(2), cone({0, 0, 0}, 1, 2),
                             ~triangular_prism({0, 0, 0}, 1, 2).translate({1, 0, 0})}) {
    const Batch rows = sample_near_surface(shape, 1001, 0.2, {.extra = all_extras});
    const std::vector<Point> points = vectors(rows);
    const std::vector<Point> closest = vectors(rows, "closest_");
    const std::vector<double> sdf = column(rows, "sdf");
    for (std::size_t i = 0; i < points.size(); ++i) {
      ASSERT_NEAR(length(to_vec3(points[i]) - to_vec3(closest[i])), std::abs(sdf[i]), 1e-12);
    }
    EXPECT_THAT(sdf_at(shape, closest), testing::Each(testing::DoubleNear(0, 1e-12)));
    const Batch hit = closest_point(shape, array_of(points));
    EXPECT_EQ(column(hit, "face"), column(rows, "face"));
    EXPECT_EQ(column(hit, "part"), column(rows, "part"));
  }
}

TEST(Hits, ABoundaryPointLiesOnTheFaceThatItReports) {
  const MeshArrays arrays = box_mesh();
  const Shape cube = tessellation(Mesh::from_arrays(arrays));
  for (const DType dtype : {DType::float32, DType::float64}) {
    for (const Shape& shape : {cube, cube & box({-1, -1, -1}, {2, 2, 2})}) {
      const Batch rows = sample_boundary(shape, 301, {.dtype = dtype, .extra = all_extras});
      const std::vector<Point> points = vectors(rows);
      for (std::size_t i = 0; i < points.size(); ++i) {
        const Face face = arrays.faces.at(rows.at("face").values<std::int64_t>()[i]);
        const Mesh alone = Mesh::from_arrays({arrays.vertices, {face}}, {.repair = false});
        ASSERT_LT(length(brute_offset(alone, to_vec3(points[i]))), 1e-6);
      }
    }
  }
}

}  // namespace
}  // namespace headrace::test
