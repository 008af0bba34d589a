#include <cstring>

#include <gtest/gtest.h>
#include <zlib.h>

#include "headrace/headrace.hpp"
#include "support/expect_error.hpp"
#include "support/samples.hpp"
#include "support/solids.hpp"

namespace headrace {
namespace {

/// Expects two shapes to have the same parts and parameters, and to sample the same bits.
void expect_same_samples(const Shape& a, const Shape& b) {
  EXPECT_EQ(a.parts(), b.parts());
  EXPECT_EQ(a.parameterization(), b.parameterization());
  EXPECT_TRUE(test::same_bits(sample_boundary(a, 64), sample_boundary(b, 64)));
  EXPECT_TRUE(test::same_bits(sample_interior(a, 64), sample_interior(b, 64)));
}

Shape restored(const Shape& shape) { return Shape::deserialize(shape.serialize()); }

/// It has every kind of node but a mesh, and every kind of parameter.
Shape plates() {
  const Shape disc = circle({0, 0}, Expr::parse("r/2")).named("hole");
  const Shape plate = rectangle({-1, -1}, {3, 1}) - disc.repeat(2, {0, 0, 0}, {1, 0, 0});
  return discrete({plate, disc.translate({5, 0})}, Parameterization().with_table({"k"}, {0, 1}))
      .with_parameters(
          Parameterization().with("r", 1, 2).with_table({"k"}, {0, 1}).ordered_by("r", true));
}

TEST(StoredShape, SamplesTheSameBits) {
  const Expr r = Expr::variable("fin height");
  const Shape cube = tessellation(Mesh::from_arrays(test::box_mesh()));
  const Shape solid =
      (cube.rotate(r, {1, 2, 3}, {0.1, 0, 0}).scale(r) & sphere({}, 1.2)) + torus({3}, 1, r / 9);
  for (const Shape& shape :
       {plates(), cube, line_1d(0.1, 0.7), polygon({{0, 0}, {2, 0}, {1, 0.3}, {1, 2}}),
        tetrahedron({1, 2, 3}, 0.1) + cone({}, 1, 2),
        solid.with_parameters(
            Parameterization().with_table({"fin height", "t"}, {1, 5, 1.5, 6}).with("nu", 0.1))}) {
    expect_same_samples(restored(shape), shape);
    EXPECT_EQ(restored(shape).serialize(), shape.serialize());
  }
}

TEST(StoredShape, KeepsAnOpenPatchOpen) {
  const Shape patch = restored(tessellation(Mesh::from_arrays(test::box_mesh()), false));
  EXPECT_TRUE(mesh_of(patch));
  EXPECT_ANY_THROW(sample_interior(patch, 1));
}

TEST(StoredShape, HoldsSharedNodesAndMeshesOnce) {
  const Mesh mesh = Mesh::from_arrays(test::torus_mesh(40, 20));
  Shape shape = tessellation(mesh) + tessellation(mesh, false);
  for (int i = 0; i < 15; ++i) shape = shape.translate({1}) + shape.translate({2});
  EXPECT_LT(shape.serialize().size(), mesh.serialize().size() + 6000);
  EXPECT_EQ(restored(shape).serialize(), shape.serialize());
}

TEST(StoredShape, RefusesDamage) {
  const std::string bytes = plates().serialize();
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string flipped = bytes;
    flipped[i] ^= 4;
    EXPECT_THROW(Shape::deserialize(flipped), InvalidInput);
    EXPECT_THROW(Shape::deserialize(bytes.substr(0, i)), InvalidInput);
  }
  EXPECT_ERROR(Shape::deserialize(bytes + '\0'), InvalidInput, "damaged");
  EXPECT_ERROR(Shape::deserialize("solid"), InvalidInput, "not from Shape::serialize");
  std::string newer = bytes;
  newer[8] = 2;
  EXPECT_ERROR(Shape::deserialize(newer), InvalidInput, "format version 2");
}

TEST(StoredShape, ChecksContentsBehindASoundChecksum) {
  const std::string bytes = plates().serialize();
  const std::size_t end = bytes.size() - 4;
  std::size_t refused = 0;
  for (std::size_t i = 12; i < end; ++i) {
    for (const int change : {1, 0x80}) {
      std::string changed = bytes;
      changed[i] = static_cast<char>(changed[i] ^ change);
      const std::uint32_t sum = crc32_z(0, reinterpret_cast<const Bytef*>(changed.data()), end);
      std::memcpy(&changed[end], &sum, sizeof sum);
      try {
        EXPECT_EQ(Shape::deserialize(changed).dims(), 2);
      } catch (const InvalidInput&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, end / 2);
}

TEST(StoredShape, ReadsVersionOne) {
  constexpr std::string_view hex =
      "485253484150450a0100000000000000000000000a000000000000000000000000000000000900000000000000"
      "72656374616e676c65060000000000000001000000000000f0bf01000000000000f0bf01000000000000000001"
      "000000000000084001000000000000f03f01000000000000000000000000000000000006000000000000006369"
      "72636c650400000000000000010000000000000000010000000000000000010000000000000000000300000000"
      "000000722f3201000000000000000100000000000000070400000000000000686f6c6501000000000000000200"
      "000000000000060100000000000000400000000000000000000000000000000000000000000000000100000000"
      "000000000000000000000000000000000000000100000000000000030000000000000004020000000000000000"
      "0000000000000004000000000000000301000000000000000500000000000000080010000000000000006b203d"
      "3d2030206f72206b203d3d2030010000000000000002000000000000000501000000000000f03f010000000000"
      "00000001000000000000000001000000000000000001000000000000f03f010000000000000000010000000000"
      "00000001000000000000000001000000000000f03f010000000000001440010000000000000000010000000000"
      "00000001000000000000f03f01000000000000000700000000000000080010000000000000006b203d3d203120"
      "6f72206b203d3d2031020000000000000006000000000000000800000000000000020200000000000000010000"
      "00000000000100000000000000720200000000000000000000000000f03f000000000000004001010000000000"
      "000001000000000000006b02000000000000000000000000000000000000000000f03f00010100000000000000"
      "7201a98028a4";
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
  }
  expect_same_samples(Shape::deserialize(bytes), plates());
}

}  // namespace
}  // namespace headrace
