#include <array>
#include <bit>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

#include "accel/mesh_query.hpp"
#include "headrace/runtime.hpp"
#include "simd/columns.hpp"
#include "support/brute_force.hpp"
#include "support/every_instruction_set.hpp"
#include "support/solids.hpp"

namespace headrace::accel {
namespace {

using kernel::Precision;
using math::to_vec3;
using math::Vec3d;
using simd::Columns;
using simd::row_of;
using simd::set_row;

class MeshQueries : public test::EveryInstructionSet {
 protected:
  /// Columns 3 to 6 are the signed distance and its gradient.
  static Columns distances(const Mesh& mesh, const std::vector<Vec3d>& points,
                           Precision precision) {
    return distances(MeshIndex(mesh, true, kernels()), points, precision);
  }
  static Columns distances(const MeshIndex& solid, const std::vector<Vec3d>& points,
                           Precision precision) {
    Columns table(7, points.size());
    for (std::size_t i = 0; i < points.size(); ++i) set_row(table.triple(0), i, points[i]);
    classify(solid, points.size(), table.triple(0), table[3]);
    find_closest(solid, {precision, true, true}, points.size(), table.triple(0),
                 {table[3], table.triple(4)});
    return table;
  }

  static void expect_brute_force(const Mesh& mesh, const std::vector<Vec3d>& points) {
    const double diagonal = length(sides_of(mesh));
    Columns single = distances(mesh, points, Precision::single);
    Columns full = distances(mesh, points, Precision::full);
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

  /// Crowds of points make the structures that speed up a long run grow deep where they are.
  static std::vector<Vec3d> crowds(const Mesh& mesh, std::size_t count, unsigned seed) {
    const std::vector<Vec3d> centres = probes(mesh, 24);
    const Vec3d sides = sides_of(mesh);
    std::mt19937_64 random(seed);
    const auto shake = [&] { return std::uniform_real_distribution<>(-1, 1)(random); };
    std::vector<Vec3d> points;
    for (std::size_t i = 0; i < count; ++i) {
      const double spread = std::array{1e-4, 0.01, 0.05, 0.5, 8.0}[i % 5] * length(sides);
      points.push_back(mul_add({shake(), shake(), shake()}, spread, centres[i % centres.size()]));
    }
    return points;
  }

  static void expect_same_bits(const Columns& a, const Columns& b, std::size_t count) {
    for (std::size_t column = 3; column < 7; ++column) {
      ASSERT_EQ(std::memcmp(a[column], b[column], count * sizeof(double)), 0) << column;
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
    Columns table = distances(Mesh::from_arrays(test::box_mesh()), {{1, 0.3, 0.6}}, precision);
    EXPECT_NEAR(table[3][0], 0, 1e-7);
    EXPECT_NEAR(table[4][0], -1, 1e-6);
  }
}

TEST_P(MeshQueries, MeasureVeryDistantPoints) {
  for (const Precision precision : {Precision::single, Precision::full}) {
    Columns table = distances(Mesh::from_arrays(test::star_mesh(9)), {{0, 3e30, 4e30}}, precision);
    EXPECT_NEAR(table[3][0] / 5e30, -1, 1e-6);
    EXPECT_NEAR(table[5][0], -0.6, 1e-6);
  }
}

TEST_P(MeshQueries, APointsAnswerDoesNotDependOnItsCompany) {
  const Mesh mesh = Mesh::from_arrays(test::torus_mesh(70, 31));
  const std::vector<Vec3d> points = probes(mesh, 1000);
  const Columns forward = distances(mesh, points, Precision::single);
  const Columns backward = distances(mesh, {points.rbegin(), points.rend()}, Precision::single);
  for (std::size_t i = 0; i < 7 * points.size(); ++i) {
    ASSERT_EQ(forward[i % 7][i / 7], backward[i % 7][points.size() - 1 - i / 7]);
  }
}

TEST_P(MeshQueries, GiveTheSameBitsColdWarmAndOutOfBudget) {
  const std::int64_t budget = get_index_budget();
  MeshArrays holed = test::torus_mesh(40, 17, 0.15);
  std::erase_if(holed.faces, [](const Face& face) { return (face[0] + face[1]) % 23 == 0; });
  for (const MeshArrays& arrays : {test::torus_mesh(70, 31, 0.15), test::star_mesh(90), holed,
                                   test::placed(test::box_mesh(), 1, {4e6, 0, 0})}) {
    const Mesh mesh = Mesh::from_arrays(arrays);
    const std::vector<Vec3d> points = crowds(mesh, 10'000, 1);
    const std::size_t before = budget_in_use();
    set_index_budget(static_cast<std::int64_t>(before));
    const MeshIndex solid(mesh, true, kernels());
    const Columns single = distances(solid, points, Precision::single);
    const Columns full = distances(solid, points, Precision::full);

    // With no room, with room for some structures, and with room for all.
    const std::vector<Vec3d> others = crowds(mesh, 140'000, 2);
    for (const std::size_t room :
         {std::size_t{0}, Shortlists::bytes_a_step, std::size_t{1} << 30}) {
      set_index_budget(static_cast<std::int64_t>(before + room));
      distances(solid, others, Precision::single);
      distances(solid, points, Precision::single);
      EXPECT_LE(budget_in_use(), before + room);
      EXPECT_EQ(budget_in_use() > before, room > 0);
      expect_same_bits(distances(solid, points, Precision::single), single, points.size());
      expect_same_bits(distances(solid, points, Precision::full), full, points.size());
    }
  }
  set_index_budget(budget);
}

TEST_P(MeshQueries, AFewQueriesOfASoundMeshNeitherTrimItNorBuildAGrid) {
  MeshArrays holed = test::torus_mesh(140, 62, 0.15);
  std::erase_if(holed.faces, [](const Face& face) { return (face[0] + face[1]) % 501 == 0; });
  for (const MeshArrays& arrays : {test::torus_mesh(140, 62, 0.15), holed}) {
    const Mesh mesh = Mesh::from_arrays(arrays);
    const std::size_t before = budget_in_use();
    const MeshIndex solid(mesh, true, kernels());
    distances(solid, probes(mesh, 4096), Precision::single);
    EXPECT_FALSE(solid.is_trimming_known());
    EXPECT_EQ(budget_in_use(), before);
    distances(solid, probes(mesh, 300'000), Precision::single);
    EXPECT_TRUE(solid.is_trimming_known());
    EXPECT_GT(budget_in_use(), before);
  }
}

TEST_P(MeshQueries, ThreadsMayGrowTheShortlistsWhileOthersReadThem) {
  const Mesh mesh = Mesh::from_arrays(test::torus_mesh(70, 31, 0.15));
  const std::vector<Vec3d> points = crowds(mesh, 5'000, 1);
  const Columns cold = distances(mesh, points, Precision::single);
  const std::size_t before = budget_in_use();
  const MeshIndex solid(mesh, true, kernels());
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&] {
      for (int round = 0; round < 16; ++round) {
        expect_same_bits(distances(solid, points, Precision::single), cold, points.size());
      }
    });
  }
  threads.clear();
  EXPECT_GE(budget_in_use(), before + Shortlists::bytes_a_step);
}

TEST_P(MeshQueries, ABvhOfAnotherWidthHoldsItsTriangles) {
  const Mesh mesh = Mesh::from_arrays(test::torus_mesh(13, 7, 0.15));
  const MeshIndex solid(mesh, true, kernels());
  for (const std::size_t width : {std::size_t{4}, kernels().width}) {
    const MeshIndex::Flat flat = solid.flat(width, true);
    const kernel::WideBvhView& bvh = flat.view.boundary;
    for (std::uint32_t i = 0; i < bvh.faces.size; ++i) {
      std::array<float, kernel::WideBvhView::triangle_fields> fields{};
      for (std::size_t k = 0; k < fields.size(); ++k) {
        fields[k] = bvh.leaves[(i / width * fields.size() + k) * width + i % width];
      }
      const auto centroid = to_vec3<float>((bvh.triangle(i).centroid() - bvh.centre) * bvh.scale);
      ASSERT_LT(length(offset_from(std::bit_cast<kernel::FlatTriangle<float>>(fields), centroid)),
                1e-6);
    }
  }
}

TEST_P(MeshQueries, SlabsAgreeWithCrossings) {
  for (const MeshArrays& arrays : {test::torus_mesh(70, 31, 0.15), test::star_mesh(90),
                                   test::box_mesh({0, 0, 0}, {1, 3e-2, 1e-4})}) {
    const Mesh mesh = Mesh::from_arrays(arrays);
    const WideBvh bvh({mesh.vertices(), mesh.faces(), mesh.info().bounds}, kernels().width,
                      kernels());
    const ClosedSurface surface{kernels(), {&bvh.view()}, math::Aabb::of(mesh.info().bounds)};
    const WindingGrid grid(surface, {mesh.info().bounds, 1e5});
    const CellSlabs slabs(grid);
    std::size_t settled = 0;
    Columns table(3, 1);
    for (const Vec3d& point : probes(mesh, 20'000)) {
      set_row(table.triple(0), 0, point);
      const auto cell = static_cast<std::uint32_t>(grid.grid().cell_number(point));
      std::uint32_t row = 0;
      int number = 0;
      if (!grid.is_crossed(cell) || slabs.look_up(table.triple(0), &cell, &row, 1, &number) > 0) {
        continue;
      }
      int counted = 0;
      grid.find_numbers(1, table.triple(0), nullptr, &counted);
      ASSERT_EQ(number, counted);
      ++settled;
    }
    EXPECT_GT(settled, 100);
  }
}

TEST_P(MeshQueries, FollowTheWindingNumberAroundHolesOfAnySize) {
  MeshArrays arrays = test::torus_mesh(40, 17);
  std::erase_if(arrays.faces, [&](const Face& face) {
    const Point& corner = arrays.vertices[face[0]];
    return (face[0] + face[1]) % 19 == 0 || (corner[0] > 0.5 && corner[2] > 0.1 * corner[1]);
  });
  const Mesh mesh = Mesh::from_arrays(arrays, {.repair = false});
  const mesh::Enclosure enclosure(mesh);
  const std::vector<Vec3d> points = probes(mesh, 2000);
  const Columns table = distances(mesh, points, Precision::full);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double winding = test::brute_winding(mesh, points[i], enclosure.flat_caps());
    if (std::abs(winding - 0.5) < 0.01 || std::abs(table[3][i]) < 1e-9) continue;
    ASSERT_EQ(table[3][i] > 0, winding > 0.5) << i << " " << winding;
  }
}

}  // namespace
}  // namespace headrace::accel
