#include <cmath>
#include <numbers>
#include <random>
#include <set>

#include "headrace/errors.hpp"
#include "mesh/enclosure.hpp"
#include "support/brute_force.hpp"
#include "support/expect_error.hpp"
#include "support/samples.hpp"
#include "support/solids.hpp"
#include "support/statistics.hpp"
#include "support/thread_count.hpp"

namespace headrace::test {
namespace {

constexpr Sequence sequences[] = {Sequence::random, Sequence::halton, Sequence::sobol};

Shape solid(MeshArrays arrays) { return tessellation(Mesh::from_arrays(std::move(arrays))); }

TEST(MeshSampling, TheBoundaryIsUniformOnFacesOfUnequalSize) {
  const Shape shape = solid(box_mesh({0, 0, 0}, {1, 2, 5}));
  const Point sides{1, 2, 5};
  for (const Sequence sequence : sequences) {
    for (const DType dtype : {DType::float32, DType::float64}) {
      const Batch batch = sample_boundary(shape, 30'000, {.sequence = sequence, .dtype = dtype});
      EXPECT_NEAR(area_sum(batch), 34, 1e-5);
      std::vector<double> counts(6 * 16);
      std::vector<double> areas(counts.size());
      for (std::size_t bin = 0; bin < areas.size(); ++bin) areas[bin] = 1 / sides[bin / 32];
      const std::vector<Point> points = vectors(batch);
      const std::vector<Point> normals = vectors(batch, "normal_");
      // A leading slice must be uniform too.
      for (std::size_t i = 0; i < 20'000; ++i) {
        const int axis = normals[i][0] != 0 ? 0 : (normals[i][1] != 0 ? 1 : 2);
        const int high = normals[i][axis] > 0 ? 1 : 0;
        ASSERT_EQ(points[i][axis], high * sides[axis]);
        const auto quarter = [&](int a) { return std::min(3, int(4 * points[i][a] / sides[a])); };
        ++counts[axis * 32 + high * 16 + quarter((axis + 1) % 3) * 4 + quarter((axis + 2) % 3)];
      }
      EXPECT_LT(chi_square_excess(counts, areas), 5);
    }
  }
}

TEST(MeshSampling, TheInteriorIsUniform) {
  // By symmetry, every sector of a torus holds as much as any other.
  const Shape shape = solid(torus_mesh(32, 16));
  const Shape cube = solid(box_mesh());
  for (const Sequence sequence : sequences) {
    std::vector<double> counts(64);
    for (const Point& p : vectors(sample_interior(shape, 20'000, {.sequence = sequence}))) {
      ++counts[int(16 * (std::atan2(p[1], p[0]) / std::numbers::pi + 1)) % 32 +
               (p[2] > 0 ? 32 : 0)];
    }
    EXPECT_LT(chi_square_excess(counts, std::vector<double>(64, 1)), 5);
    const auto depths = column(sample_interior(cube, 20'000, {.sequence = sequence}), "sdf");
    EXPECT_LT(kolmogorov(depths, [](double d) { return 1 - std::pow(1 - 2 * d, 3); }), 2.2);
  }
}

TEST(MeshSampling, NearSurfaceOffsetsAreGaussian) {
  const Batch batch = sample_near_surface(solid(box_mesh()), 20'000, 1e-4, {.parts = {"z_max"}});
  const auto normal_cdf = [](double d) { return std::erfc(-d / 1e-4 / std::sqrt(2)) / 2; };
  EXPECT_LT(kolmogorov(column(batch, "sdf"), normal_cdf), 2.2);
}

TEST(MeshSampling, ThreadsAndEarlierCallsDoNotChangeTheBits) {
  const auto draw = [](const Shape& shape, DType dtype) {
    return std::vector{
        sample_boundary(shape, 5000, {.seed = 3, .dtype = dtype}),
        sample_interior(shape, 20'000,
                        {.compute_sdf_derivatives = true, .seed = 3, .dtype = dtype}),
        sample_interior(shape, 3000, {.flip_interior = true, .sequence = Sequence::sobol}),
        sample_near_surface(shape, 3000, 0.1, {.seed = 3, .dtype = dtype})};
  };
  const Shape warm = solid(torus_mesh(60, 20, 0.1));
  for (const DType dtype : {DType::float32, DType::float64}) {
    const ThreadCount one(1);
    const auto expected = draw(warm, dtype);
    const ThreadCount seven(7);
    EXPECT_TRUE(std::ranges::equal(expected, draw(warm, dtype), same_bits));
    EXPECT_TRUE(
        std::ranges::equal(expected, draw(solid(torus_mesh(60, 20, 0.1)), dtype), same_bits));
  }
  EXPECT_FALSE(
      same_bits(sample_interior(warm, 9, {.seed = 1}), sample_interior(warm, 9, {.seed = 2})));
}

TEST(MeshSampling, VolumesAreExactWithinAnyBounds) {
  const Shape cube = solid(box_mesh());
  const Bounds corner{{0.5, 0.75, -1}, {2, 2, 0.5}};
  EXPECT_NEAR(volume_of(cube, {.bounds = corner}), 0.0625, 1e-14);
  EXPECT_NEAR(volume_of(cube, {.bounds = corner, .flip_interior = true}), 2.8125 - 0.0625, 1e-14);
  const Shape torus = solid(torus_mesh(32, 16));
  EXPECT_NEAR(volume_of(torus, {.bounds = Bounds{{0, 0, 0}, {9, 9, 9}}}), volume_of(torus) / 8,
              1e-13);
}

TEST(MeshSampling, SingleDistancesBelongToTheRoundedPointsFarFromTheOrigin) {
  const Shape shape = solid(placed(torus_mesh(20, 10), 1, {1e3, -3e3, 0}));
  const Batch batch = sample_interior(shape, 2000, {.dtype = DType::float32});
  EXPECT_THAT(column(batch, "sdf"),
              testing::Pointwise(testing::DoubleNear(1e-6), sdf_at(shape, vectors(batch))));
}

TEST(MeshSampling, TheGridHasNodesAtBothEndsInIjOrder) {
  const Array grid = sdf_grid(solid(box_mesh()), {3, 5, 41}, {Bounds{{-1, 0, 0}, {2, 1, 1}}});
  ASSERT_THAT(grid.shape(), testing::ElementsAre(3, 5, 41));
  EXPECT_NEAR(grid.values<float>()[(1 * 5 + 1) * 41 + 20], 0.25, 1e-6);
  EXPECT_NEAR(grid.values<float>()[(1 * 5 + 2) * 41 + 4], 0.1, 1e-6);
  EXPECT_NEAR(grid.values<float>().back(), -1, 1e-6);
}

TEST(MeshSampling, OverlappingShellsAreTheirUnion) {
  const Shape shape = solid(joined(box_mesh(), box_mesh({0.5, 0.5, 0.5}, {1.5, 1.5, 1.5})));
  EXPECT_NEAR(volume_of(shape), 1.875, 0.005);
  EXPECT_NEAR(surface_of(shape), 10.5, 1e-12);
  EXPECT_THAT(inside(shape, {{0.7, 0.7, 0.7}, {1.2, 0.2, 0.2}}), testing::ElementsAre(true, false));
  EXPECT_NEAR(sdf_at(shape, {{0.7, 0.7, 0.7}})[0], std::hypot(0.2, 0.3), 1e-15);

  MeshArrays named = joined(box_mesh(), box_mesh({0.5, 0, 0}, {1.5, 1, 1}));
  named.parts = {"first", "second"};
  named.face_parts.resize(12, 0);
  named.face_parts.resize(24, 1);
  EXPECT_NEAR(surface_of(solid(named), {.parts = {"first"}}), 5, 1e-12);
  EXPECT_NEAR(surface_of(solid(named), {.parts = {"second"}}), 3, 1e-12);
  EXPECT_NEAR(surface_of(tessellation(Mesh::from_arrays(named), false)), 10, 1e-12);
}

/// Turned to lie along no axis, and rounded as in a binary STL.
MeshArrays askew(MeshArrays mesh) {
  for (auto& [x, y, z] : mesh.vertices) {
    std::tie(x, y) = std::pair(0.8 * x - 0.6 * y, 0.6 * x + 0.8 * y);
    std::tie(y, z) = std::pair(0.28 * y - 0.96 * z, 0.96 * y + 0.28 * z);
    for (double* value : {&x, &y, &z}) *value = std::round(*value * 0x1p21) * 0x1p-21;
  }
  return mesh;
}

TEST(MeshSampling, BoxesOnAGridHaveTheAreaOfTheirCells) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 100; ++trial) {
    MeshArrays boxes;
    std::set<std::array<int, 3>> cells;
    std::set<std::pair<Point, Point>> listed;
    const bool unit_cubes = trial % 2 == 0;
    for (int i = 0; i < (unit_cubes ? 2 + trial : 2 + trial / 8); ++i) {
      Point low{};
      Point high{};
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = static_cast<double>(random() % 3);
        high[axis] = low[axis] + static_cast<double>(unit_cubes ? 1 : 1 + random() % 3);
      }
      if (!listed.emplace(low, high).second) continue;
      boxes = joined(boxes, random() % 2 == 0 ? box_mesh(low, high) : recut(box_mesh(low, high)));
      for (int x = low[0]; x < high[0]; ++x) {
        for (int y = low[1]; y < high[1]; ++y) {
          for (int z = low[2]; z < high[2]; ++z) cells.insert({x, y, z});
        }
      }
    }
    double area = 0;
    for (const auto& cell : cells) {
      for (int side = 0; side < 6; ++side) {
        auto next = cell;
        next[side / 2] += side % 2 == 0 ? 1 : -1;
        area += cells.contains(next) ? 0 : 1;
      }
    }
    EXPECT_NEAR(surface_of(solid(boxes)), area, 1e-9) << trial;
    EXPECT_NEAR(surface_of(solid(askew(boxes))), area, 1e-3) << trial;
    EXPECT_NEAR(surface_of(tessellation(Mesh::from_arrays(boxes, {.repair = false}))), area, 1e-9)
        << trial;
  }
}

TEST(MeshSampling, CurvedShellsAreCutWhereTheyCross) {
  const MeshArrays torus = torus_mesh(60, 30, 0.1);
  for (const MeshArrays& other :
       {placed(torus, 1, {0.3, 0.2, 0.1}), askew(torus), box_mesh({-5, -5, -5}, {5, 5, 0.1})}) {
    const MeshArrays both = joined(torus, other);
    const Shape shape = solid(both);
    const double area = surface_of(shape);
    EXPECT_NEAR(area, surface_of(solid(torus) + solid(other)), 0.005 * area);
    const Batch batch = sample_boundary(shape, 5000);
    const std::vector<Point> normals = vectors(batch, "normal_");
    for (const double step : {-1e-8, 1e-8}) {
      std::vector<Point> probes = vectors(batch);
      for (std::size_t i = 0; i < 3 * probes.size(); ++i) {
        probes[i / 3][i % 3] += step * normals[i / 3][i % 3];
      }
      EXPECT_THAT(inside(shape, probes), testing::Each(step < 0));
    }
    MeshArrays holed = both;
    holed.faces.erase(holed.faces.begin() + 1000);
    EXPECT_NEAR(surface_of(solid(holed)), area, 0.01);
  }
}

TEST(MeshSampling, ABaffleIsNotBuried) {
  MeshArrays baffle = box_mesh({0.25, 0.25, 0.25}, {0.75, 0.75, 0.75});
  baffle.faces.resize(2);
  const MeshArrays pair = joined(box_mesh(), box_mesh({0.5, 0.5, 0.5}, {1.5, 1.5, 1.5}));
  EXPECT_NEAR(surface_of(solid(joined(box_mesh(), baffle))), 6.25, 1e-12);
  EXPECT_NEAR(surface_of(solid(joined(pair, baffle))), 10.75, 1e-12);
}

TEST(MeshSampling, AnInsideOutMeshIsNamedAsTheCause) {
  MeshArrays holed = torus_mesh(30, 15);
  holed.faces.pop_back();
  for (const MeshArrays& arrays : {box_mesh(), holed}) {
    const Shape shape = tessellation(Mesh::from_arrays(flipped(arrays), {.repair = false}));
    EXPECT_ERROR(volume_of(shape), SamplingError, "inside out");
  }
}

TEST(MeshSampling, AHollowMeshHasExactMeasuresAndNormalsIntoItsCavity) {
  MeshArrays cavity = box_mesh({1, 1, 1}, {2, 2, 2});
  for (Face& face : cavity.faces) std::swap(face[0], face[1]);
  const Shape shape = solid(joined(box_mesh({0, 0, 0}, {3, 3, 3}), cavity));
  EXPECT_DOUBLE_EQ(volume_of(shape), 26);
  EXPECT_DOUBLE_EQ(surface_of(shape), 60);
  const Batch wall = sample_boundary(shape, 50, {.criteria = Expr::parse("x == 1")});
  EXPECT_THAT(column(wall, "normal_x"), testing::Each(1));
  // Wound like its container, the inner shell is buried in it.
  EXPECT_DOUBLE_EQ(
      surface_of(solid(joined(box_mesh({0, 0, 0}, {3, 3, 3}), box_mesh({1, 1, 1}, {2, 2, 2})))),
      54);
}

TEST(MeshSampling, CavitiesThatMeetHaveNoWallBetweenThem) {
  const MeshArrays block =
      joined(box_mesh({0, 0, 0}, {4, 4, 4}), flipped(box_mesh({1, 1, 1}, {2, 2, 2})));
  const auto with_cavity = [&](const Point& low, const Point& high) {
    return solid(joined(block, flipped(box_mesh(low, high))));
  };
  EXPECT_NEAR(surface_of(with_cavity({2, 1, 1}, {3, 2, 2})), 96 + 10, 1e-12);
  const Shape overlapping = with_cavity({1.5, 1, 1}, {3, 2, 2});
  EXPECT_NEAR(surface_of(overlapping), 96 + 10, 1e-12);
  EXPECT_NEAR(sdf_at(overlapping, {{1.9, 1.5, 1.5}})[0], -0.5, 1e-15);
  // One that is flush with the outside is a pocket, without a lid.
  EXPECT_NEAR(surface_of(with_cavity({3, 1, 1}, {4, 2, 2})), 96 + 6 + 4, 1e-12);
}

TEST(MeshSampling, AcrossHolesTheSignIsTheWindingNumbers) {
  std::mt19937 random(3);
  for (const unsigned missing_in_100 : {5, 30}) {
    MeshArrays arrays = torus_mesh(40, 20);
    std::erase_if(arrays.faces, [&](const Face&) { return random() % 100 < missing_in_100; });
    const Mesh mesh = Mesh::from_arrays(arrays, {.repair = false});
    const Shape shape = tessellation(mesh);
    const mesh::Enclosure enclosure(mesh);
    const Batch batch = sample_near_surface(solid(torus_mesh(40, 20)), 1500, 0.05);
    const std::vector<Point> points = vectors(batch);
    const std::vector<double> sdf = sdf_at(shape, points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double winding = brute_winding(mesh, math::to_vec3(points[i]), enclosure.flat_caps());
      if (std::abs(winding - 0.5) < 0.01) continue;
      const double distance = length(brute_offset(mesh, math::to_vec3(points[i])));
      ASSERT_NEAR(sdf[i], winding > 0.5 ? distance : -distance, 1e-12) << winding;
    }
  }
}

TEST(MeshSampling, BadRequestsNameTheirCause) {
  const Shape cube = solid(box_mesh());
  EXPECT_ERROR(sample_boundary(cube, -1), InvalidInput, "negative");
  EXPECT_ERROR(sample_interior(cube, 1, {.dtype = DType::int32}), InvalidInput, "float32");
  EXPECT_ERROR(sample_boundary(cube, 1, {.parts = {"lid"}}), InvalidInput, "x_min, x_max");
  EXPECT_ERROR(sample_near_surface(cube, 1, -1), InvalidInput, "sigma");
  EXPECT_ERROR(sample_interior(cube, 1, {.flip_interior = true}), SamplingError, "larger");
  EXPECT_ERROR(sdf_at(cube, {{0, NAN, 0}}), InvalidInput, "point 0 has y = nan");
  const Bounds hole{{-0.1, -0.1, -0.1}, {0.1, 0.1, 0.1}};
  EXPECT_ERROR(volume_of(solid(torus_mesh(20, 10)), {.bounds = hole}), SamplingError, "the bounds");
  EXPECT_ERROR(volume_of(cube, {.bounds = Bounds{{1, 0, 0}, {0, 1, 1}}}), InvalidInput,
               "bounds of x");

  const Mesh slope = Mesh::from_arrays({{{0, 0, 0}, {1, 0, 1}, {0, 1, 1}}, {{0, 1, 2}}});
  EXPECT_ERROR(volume_of(tessellation(slope, false)), SamplingError, "open patch");
  EXPECT_ERROR(volume_of(tessellation(slope)), SamplingError, "open surface");
  EXPECT_NEAR(surface_of(tessellation(slope, false)), std::sqrt(0.75), 1e-15);
  EXPECT_NEAR(sdf_at(tessellation(slope, false), {{-3, -4, 0}})[0], -5, 1e-14);
}

}  // namespace
}  // namespace headrace::test
