#include "cpu/mesh_solid.hpp"

#include <random>
#include <vector>

#include "cpu/columns.hpp"
#include "cpu/every_instruction_set.hpp"
#include "support/brute_force.hpp"
#include "support/solids.hpp"

namespace headrace::cpu {
namespace {

using kernel::to_vec3;
using kernel::Vec3d;

class MeshQueries : public test::EveryInstructionSet {
 protected:
  /// Columns 3 to 6 are the signed distance and its gradient.
  static Columns measure(const Mesh& mesh, const std::vector<Vec3d>& points, Precision precision) {
    const MeshSolid solid(mesh, kernels());
    Columns table(7, points.size());
    for (std::size_t i = 0; i < points.size(); ++i) set_row(table.triple(0), i, points[i]);
    solid.classify(points.size(), table.triple(0), table[3]);
    solid.measure(precision, points.size(), table.triple(0), table[3], table.triple(4));
    return table;
  }

  static void expect_brute_force(const Mesh& mesh, const std::vector<Vec3d>& points) {
    const double diagonal = length(sides_of(mesh));
    Columns single = measure(mesh, points, Precision::single);
    Columns full = measure(mesh, points, Precision::full);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double sign = test::brute_winding(mesh, points[i]) > 0.5 ? 1 : -1;
      const double distance = length(test::brute_offset(mesh, points[i]));
      ASSERT_NEAR(full[3][i], sign * distance, 1e-13 * diagonal) << i;
      ASSERT_NEAR(single[3][i], sign * distance, 5e-7 * diagonal) << i;
      if (distance > 1e-12 * diagonal) {
        ASSERT_EQ(single[3][i] * sign >= 0, true) << i;
      }
      // Where several points are nearest, any will do: going back along the slope must reach one.
      for (Columns* table : {&single, &full}) {
        const Vec3d gradient = row_of(table->triple(4), i);
        ASSERT_NEAR(length(gradient), 1, 1e-6);
        const Vec3d foot = points[i] - gradient * (*table)[3][i];
        ASSERT_LT(length(test::brute_offset(mesh, foot)),
                  (table == &full ? 1e-13 : 1e-6) * diagonal + 1e-15 * length(foot));
      }
    }
  }

  static Vec3d sides_of(const Mesh& mesh) {
    return to_vec3(mesh.info().bounds.high) - to_vec3(mesh.info().bounds.low);
  }

  /// Half are spread around the mesh, and half lie at every distance from its edges and corners.
  static std::vector<Vec3d> probes(const Mesh& mesh, int count) {
    std::mt19937_64 random(7);
    const auto unit = [&] { return std::uniform_real_distribution<>(0, 1)(random); };
    const Vec3d sides = sides_of(mesh);
    std::vector<Vec3d> points;
    for (int i = 0; i < count; ++i) {
      const Vec3d shake{(unit() - 0.5) * sides.x, (unit() - 0.5) * sides.y,
                        (unit() - 0.5) * sides.z};
      const Face& face = mesh.faces()[random() % mesh.faces().size()];
      const Vec3d a = to_vec3(mesh.vertices()[face[i % 3]]);
      const Vec3d b = to_vec3(mesh.vertices()[face[(i + 1) % 3]]);
      const Vec3d on_edge = i % 4 == 1 ? a : a + (b - a) * unit();
      points.push_back(i % 2 == 0 ? to_vec3(mesh.info().bounds.low) + sides * 0.5 + shake * 1.3
                                  : on_edge + shake * std::pow(1e-8, unit()));
    }
    return points;
  }
};
RUN_ON_EVERY_INSTRUCTION_SET(MeshQueries);

TEST_P(MeshQueries, EqualBruteForce) {
  for (const MeshArrays& arrays :
       {test::box_mesh(), test::torus_mesh(70, 31, 0.15), test::star_mesh(90),
        test::box_mesh({0, 0, 0}, {1, 3e-2, 1e-4})}) {
    const Mesh mesh = Mesh::from_arrays(arrays);
    expect_brute_force(mesh, probes(mesh, 301));
  }
}

TEST_P(MeshQueries, EqualBruteForceAtAnyScaleAndPlace) {
  for (const auto& [scale, offset] : {std::pair{1e-9, 0.0}, {1e9, 0.0}, {1.0, 4e6}}) {
    const Mesh mesh = Mesh::from_arrays(test::placed(test::star_mesh(9), scale, {offset, 0, 0}));
    expect_brute_force(mesh, probes(mesh, 300));
  }
}

TEST_P(MeshQueries, HoldOnAGridThatRunsAlongEdges) {
  MeshArrays octahedron = test::star_mesh(2);
  octahedron.vertices = {{0, 0, 1}, {0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}};
  std::vector<Vec3d> points;
  for (int i = 0; i < 11 * 11 * 11; ++i) {
    const Vec3d node = to_vec3(std::array{i % 11 - 5, i / 11 % 11 - 5, i / 121 - 5}) * 0.25;
    points.insert(points.end(), {node, node * (1 + 0x1p-20), node * (1 - 0x1p-20)});
  }
  expect_brute_force(Mesh::from_arrays(octahedron), points);
  expect_brute_force(Mesh::from_arrays(test::box_mesh({-1, -1, -1}, {1, 1, 1})), points);
}

TEST_P(MeshQueries, FindTheNearestWhenAllAreNearlyAsNear) {
  const Mesh mesh = Mesh::from_arrays(test::torus_mesh(900, 8));
  expect_brute_force(mesh, std::vector<Vec3d>(33, {0, 1e-9, 0.1}));
}

TEST_P(MeshQueries, SlopeOnTheSurfaceIsTheInwardNormal) {
  for (const Precision precision : {Precision::single, Precision::full}) {
    Columns table = measure(Mesh::from_arrays(test::box_mesh()), {{1, 0.3, 0.6}}, precision);
    EXPECT_NEAR(table[3][0], 0, 1e-7);
    EXPECT_NEAR(table[4][0], -1, 1e-6);
  }
}

TEST_P(MeshQueries, MeasureVeryDistantPoints) {
  for (const Precision precision : {Precision::single, Precision::full}) {
    Columns table = measure(Mesh::from_arrays(test::star_mesh(9)), {{0, 3e30, 4e30}}, precision);
    EXPECT_NEAR(table[3][0] / 5e30, -1, 1e-6);
    EXPECT_NEAR(table[5][0], -0.6, 1e-6);
  }
}

TEST_P(MeshQueries, APointsAnswerDoesNotDependOnItsCompany) {
  const Mesh mesh = Mesh::from_arrays(test::torus_mesh(70, 31));
  const std::vector<Vec3d> points = probes(mesh, 1000);
  const Columns forward = measure(mesh, points, Precision::single);
  const Columns backward = measure(mesh, {points.rbegin(), points.rend()}, Precision::single);
  for (std::size_t i = 0; i < 7 * points.size(); ++i) {
    ASSERT_EQ(forward[i % 7][i / 7], backward[i % 7][points.size() - 1 - i / 7]);
  }
}

}  // namespace
}  // namespace headrace::cpu
