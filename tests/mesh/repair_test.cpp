#include <algorithm>
#include <array>
#include <map>
#include <random>

#include <gmock/gmock.h>

#include "headrace/mesh.hpp"
#include "math/triangle.hpp"
#include "support/solids.hpp"

namespace headrace::test {
namespace {

using Counts = std::map<std::string, std::int64_t>;

Counts repairs_of(const Mesh& mesh) {
  Counts counts;
  for (const auto& [kind, count] : mesh.info().repairs) counts[kind] = count;
  return counts;
}

double volume_of(const MeshArrays& arrays) {
  return Mesh::from_arrays(arrays).info().volume.value_or(NAN);
}

MeshArrays unwelded(const MeshArrays& mesh, double noise) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> jitter(-noise, noise);
  MeshArrays soup;
  for (const Face& face : mesh.faces) {
    const auto first = static_cast<std::uint32_t>(soup.vertices.size());
    for (const std::uint32_t v : face) {
      for (double& x : soup.vertices.emplace_back(mesh.vertices[v])) x += jitter(random);
    }
    soup.faces.push_back({first, first + 1, first + 2});
  }
  return soup;
}

MeshArrays without(MeshArrays mesh, double share) {
  std::mt19937 random(2);
  std::erase_if(mesh.faces,
                [&](const Face&) { return std::bernoulli_distribution(share)(random); });
  return mesh;
}

MeshArrays cube(double low, double high) { return box_mesh({low, low, low}, {high, high, high}); }

TEST(Repair, RestoresTheSolidAndCountsEachChange) {
  const MeshArrays torus = torus_mesh(30, 15, 0.1);
  const MeshInfo clean = Mesh::from_arrays(torus).info();
  const std::vector<std::pair<MeshArrays, Counts>> cases{
      {flipped(torus), {{"flipped_faces", 900}}},
      {flipped(torus, 3), {{"flipped_faces", 300}}},
      {joined(torus, torus), {{"duplicate_faces", 900}}},
      {joined(torus, flipped(torus)), {{"duplicate_faces", 900}}},
      {unwelded(torus, 3e-7), {{"welded_vertices", 2700 - 450}}},
      {unwelded(joined(flipped(torus, 3), torus), 3e-7),
       {{"welded_vertices", 5400 - 450}, {"duplicate_faces", 900}, {"flipped_faces", 300}}},
  };
  for (const auto& [arrays, counts] : cases) {
    const Mesh mesh = Mesh::from_arrays(arrays);
    EXPECT_EQ(repairs_of(mesh), counts);
    EXPECT_EQ(mesh.info().vertices, clean.vertices);
    EXPECT_NEAR(mesh.info().volume.value_or(0), *clean.volume, 1e-5);
    EXPECT_EQ(mesh.warnings().size(), 1);

    const Mesh as_given = Mesh::from_arrays(arrays, {.repair = false});
    EXPECT_EQ(as_given.faces().size(), arrays.faces.size());
    EXPECT_TRUE(as_given.warnings().empty());
  }
  for (const MeshArrays& extra : {without(torus, 0.5), flipped(without(torus, 0.9))}) {
    EXPECT_NEAR(volume_of(joined(torus, extra)), *clean.volume, 1e-12);
  }
}

TEST(Repair, TurnsAHoledShellOutward) {
  for (const double share : {0.05, 0.3}) {
    const MeshArrays holed = without(torus_mesh(60, 30), share);
    EXPECT_EQ(repairs_of(Mesh::from_arrays(holed)), Counts());
    EXPECT_EQ(repairs_of(Mesh::from_arrays(flipped(holed))),
              (Counts{{"flipped_faces", holed.faces.size()}}));
  }
}

TEST(Repair, LeavesAnOpenPatchItsWinding) {
  MeshArrays patch = torus_mesh(30, 15);
  patch.faces.resize(10);
  EXPECT_EQ(repairs_of(Mesh::from_arrays(patch)), Counts());
  EXPECT_EQ(repairs_of(Mesh::from_arrays(flipped(patch))), Counts());
  // Loose faces with wide gaps still have an outside together, the concave ones too.
  const MeshArrays loose = unwelded(torus_mesh(30, 15), 1e-3);
  EXPECT_EQ(repairs_of(Mesh::from_arrays(loose)), Counts());
  EXPECT_EQ(repairs_of(Mesh::from_arrays(flipped(loose))), (Counts{{"flipped_faces", 900}}));
}

TEST(Repair, FindsCavities) {
  const MeshArrays hollow = joined(cube(0, 8), flipped(cube(1, 5)));
  EXPECT_EQ(repairs_of(Mesh::from_arrays(hollow)), Counts());
  for (const MeshArrays& arrays : {hollow, flipped(hollow), flipped(hollow, 5)}) {
    EXPECT_EQ(volume_of(arrays), 512 - 64);
    EXPECT_EQ(volume_of(joined(arrays, cube(2, 3))), 512 - 64 + 1);
    EXPECT_EQ(volume_of(joined(arrays, flipped(cube(2, 3)))), 512 - 64 + 1);
  }
  // Wound alike, poking out, apart, in the hole of a ring, or filled by a solid: none is a cavity.
  EXPECT_EQ(volume_of(joined(cube(0, 8), cube(1, 5))), 512);
  EXPECT_NEAR(volume_of(joined(cube(0, 8), flipped(cube(4.25, 8.25)))),
              512 + 64 - std::pow(3.75, 3), 1e-12);
  EXPECT_EQ(volume_of(joined(cube(0, 8), flipped(cube(8, 9)))), 512 + 1);
  EXPECT_NEAR(volume_of(joined(torus_mesh(30, 15), flipped(cube(-0.25, 0.25)))),
              volume_of(torus_mesh(30, 15)) + 0.125, 1e-12);
  EXPECT_EQ(volume_of(joined(hollow, cube(1, 5))), 512);

  const MeshArrays holed = without(torus_mesh(60, 30), 0.05);
  const MeshArrays bubble = flipped(box_mesh({0.9, -0.1, -0.1}, {1.1, 0.1, 0.1}));
  EXPECT_EQ(repairs_of(Mesh::from_arrays(joined(holed, bubble))), Counts());
}

TEST(Repair, SolidsMayTouch) {
  const MeshArrays a = box_mesh();
  for (const Point& offset : {Point{1, 0, 0}, {1, 1, 0}, {1, 1, 1}, {1, 0.5, 0}}) {
    for (const MeshArrays& b : {placed(a, 1, offset), recut(placed(a, 1, offset))}) {
      for (const MeshArrays& both :
           {joined(a, b), joined(a, flipped(b)), flipped(joined(a, b)), flipped(joined(a, b), 5),
            joined(joined(a, b), joined(a, b))}) {
        EXPECT_NEAR(volume_of(both), 2, 1e-12) << offset[1] << offset[2];
      }
    }
  }
  const Mesh glued = Mesh::from_arrays(joined(a, placed(a, 1, {1, 0, 0})));
  EXPECT_EQ(repairs_of(glued), (Counts{{"buried_faces", 4}}));
  EXPECT_EQ(glued.info().area, 10);
}

TEST(Repair, RandomBlocksKeepTheirVolume) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 60; ++trial) {
    MeshArrays blocks;
    MeshArrays some_flipped;
    int count = 0;
    for (int i = 0; i < 64; ++i) {
      if (std::bernoulli_distribution(0.15 + 0.2 * (trial % 4))(random)) continue;
      const std::array cell{i % 4, i / 4 % 4, i / 16};
      MeshArrays block = placed(box_mesh(), 1, {1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]});
      if (trial % 3 == 0 && random() % 2 == 0) block = recut(block);
      blocks = joined(blocks, block);
      some_flipped = joined(some_flipped, random() % 3 == 0 ? flipped(block) : block);
      ++count;
    }
    std::shuffle(blocks.faces.begin(), blocks.faces.end(), random);
    EXPECT_NEAR(volume_of(blocks), count, 1e-9) << trial;
    EXPECT_NEAR(volume_of(flipped(blocks)), count, 1e-9) << trial;
    EXPECT_NEAR(volume_of(flipped(blocks, 3)), count, 1e-9) << trial;
    EXPECT_NEAR(volume_of(some_flipped), count, 1e-9) << trial;
  }
}

TEST(Repair, DropsWallsWhoseSidesWereWoundAlike) {
  const MeshArrays pair = joined(box_mesh(), placed(box_mesh(), 1, {1, 0, 0}));
  for (const std::size_t every : {2, 3, 5, 7}) {
    const Mesh mesh = Mesh::from_arrays(flipped(pair, every));
    EXPECT_EQ(mesh.info().area, 10) << every;
    EXPECT_EQ(repairs_of(mesh)["buried_faces"], 4) << every;
  }
}

TEST(Repair, SoundSolidsThatOverlapAtAnEdgeAreLetBe) {
  const MeshArrays corner = joined(box_mesh(), box_mesh({0, 0, 0}, {0.5, 0.5, 1}));
  for (const MeshArrays& arrays : {corner, joined(corner, recut(placed(box_mesh(), 1, {1, 0, 0}))),
                                   joined(box_mesh(), recut(box_mesh())),
                                   joined(box_mesh(), box_mesh({0, 0, 0}, {0.5, 1, 1}))}) {
    EXPECT_EQ(repairs_of(Mesh::from_arrays(arrays))["flipped_faces"], 0);
  }
}

TEST(Repair, GapsNearTheToleranceAreClosedOrLetBe) {
  const MeshArrays torus = torus_mesh(60, 30, 0.1);
  for (double noise = 5e-7; noise < 1e-3; noise *= 1.6) {
    for (const double missing : {0.0, 0.05}) {
      const MeshArrays soup = unwelded(without(torus, missing), noise);
      const Mesh mesh = Mesh::from_arrays(soup);
      Counts counts = repairs_of(mesh);
      counts.erase("welded_vertices");
      EXPECT_EQ(counts, Counts()) << noise;
      if (noise < 7e-5) {
        EXPECT_EQ(mesh.info().vertices, 1800) << noise;
      }
    }
  }
}

TEST(Repair, OverlappingSolidsKeepTheFacesTheyShare) {
  const auto bar = [](double start) {
    const Mesh mesh = Mesh::from_arrays(
        joined(placed(box_mesh(), 1, {start, 0, 0}), placed(box_mesh(), 1, {start + 1, 0, 0})));
    return MeshArrays{{mesh.vertices().begin(), mesh.vertices().end()},
                      {mesh.faces().begin(), mesh.faces().end()}};
  };
  const Mesh mesh = Mesh::from_arrays(joined(bar(0), bar(1)));
  EXPECT_NEAR(mesh.info().volume.value_or(0), 3, 1e-12);
  EXPECT_EQ(repairs_of(mesh), Counts());
}

/// Splits face `f` at a new vertex on its side from `corner`, and leaves its neighbour whole.
void split_side(MeshArrays& mesh, std::size_t f, int corner, double along) {
  Face face = mesh.faces[f];
  std::rotate(face.begin(), face.begin() + corner, face.end());
  const auto t = math::Triangle::of(mesh.vertices, face);
  const auto p = t.a + (t.b - t.a) * along;
  const auto middle = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.push_back({p.x, p.y, p.z});
  mesh.faces[f] = {face[0], middle, face[2]};
  mesh.faces.push_back({middle, face[1], face[2]});
  if (!mesh.face_parts.empty()) mesh.face_parts.push_back(mesh.face_parts[f]);
}

TEST(Repair, StitchesTJunctions) {
  MeshArrays torus = torus_mesh(12, 8);
  const double volume = volume_of(torus);
  std::mt19937 random(4);
  for (int i = 0; i < 200; ++i) {
    const std::size_t f = random() % torus.faces.size();
    split_side(torus, f, i % 3, std::uniform_real_distribution(0.2, 0.8)(random));
  }
  EXPECT_NEAR(volume_of(torus), volume, 1e-12);
  EXPECT_NEAR(volume_of(flipped(torus, 3)), volume, 1e-12);
}

TEST(Repair, DropsZeroAreaFacesAndKeepsParts) {
  MeshArrays box = box_mesh();
  const Face whole = box.faces[0];
  split_side(box, 0, 0, 0.5);
  box.faces.insert(box.faces.end(), {{whole[0], whole[1], 8}, {2, 2, 3}, {5, 5, 5}});
  box.parts.emplace_back("litter");
  box.face_parts.resize(box.faces.size(), 6);
  const Mesh mesh = Mesh::from_arrays(box);
  EXPECT_EQ(repairs_of(mesh), (Counts{{"zero_area_faces", 3}, {"t_junctions", 1}}));
  EXPECT_EQ(mesh.info().volume, 1);
  EXPECT_EQ(mesh.info().parts, box_mesh().parts);
  for (std::size_t f = 0; f < mesh.faces().size(); ++f) {
    const std::uint32_t side = mesh.face_parts()[f];
    for (const auto v : mesh.faces()[f]) EXPECT_EQ(mesh.vertices()[v][side / 2], side % 2);
  }
}

TEST(Repair, DropsTheCopiesThatStitchingMakes) {
  MeshArrays finer = box_mesh();
  finer.faces.resize(1);
  finer.face_parts.resize(1);
  const MeshArrays coarse = finer;
  split_side(finer, 0, 0, 0.5);
  EXPECT_EQ(Mesh::from_arrays(joined(coarse, finer)).info().area, 0.5);
}

TEST(Repair, SparesFineFeatures) {
  MeshArrays thin_strip = box_mesh({0, 0, 0}, {1, 1e-9, 1});
  thin_strip.faces = {thin_strip.faces[0], thin_strip.faces[1]};
  for (const MeshArrays& arrays :
       {box_mesh({0, 0, 0}, {1, 1, 1e-9}), joined(cube(0, 1), cube(2, 2 + 1e-9)),
        joined(cube(0, 1), box_mesh({1 + 1e-9, 0, 0}, {2, 1, 1})), joined(thin_strip, {}),
        joined(thin_strip, without(torus_mesh(30, 15), 0.05))}) {
    const Mesh mesh = Mesh::from_arrays(arrays);
    EXPECT_EQ(repairs_of(mesh), Counts());
    EXPECT_EQ(mesh.faces().size(), arrays.faces.size());
  }
}

}  // namespace
}  // namespace headrace::test
