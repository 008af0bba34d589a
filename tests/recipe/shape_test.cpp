#include "recipe/shape.hpp"

#include <numbers>

#include <gtest/gtest.h>

#include "headrace/primitives.hpp"
#include "support/expect_error.hpp"
#include "support/samples.hpp"

namespace headrace {
namespace {

Shape parsed(std::string_view text) {
  return recipe::shape_from(*config::parse_yaml(text, "a.yaml"), "").shape;
}

/// Equal bytes mean equal operations, numbers, names and parameters.
void expect_reads_as(std::string_view text, const Shape& expected) {
  EXPECT_TRUE(parsed(text).serialize() == expected.serialize()) << text;
}

TEST(ShapeFile, SaysEveryPrimitive) {
  const std::string flat = "center: [1, 2], ";
  const std::string solid = "center: [1, 2, 3], ";
  const std::string corners = "{point_1: [1, 2, 3], point_2: [4, 5, 6]}";
  const Coordinates c2{1, 2};
  const Coordinates c{1, 2, 3};
  for (const auto& [text, shape] : std::vector<std::pair<std::string, Shape>>{
           {"point_1d: {point: 1e-3}", point_1d(0.001)},
           {"line_1d: {point_1: -.5, point_2: +2.}", line_1d(-0.5, 2)},
           {"line: {point_1: [1, 2], point_2: [1, 3], normal: -1}", line(c2, {1, 3}, -1)},
           {"channel_2d: {point_1: [1, 2], point_2: [3, 4]}", channel_2d(c2, {3, 4})},
           {"rectangle: {point_2: [3, 4], point_1: [1, 2]}", rectangle(c2, {3, 4})},
           {"circle: {" + flat + "radius: 4}", circle(c2, 4)},
           {"triangle: {" + flat + "base: 4, height: 5}", triangle(c2, 4, 5)},
           {"ellipse: {" + flat + "major: 4, minor: 5}", ellipse(c2, 4, 5)},
           {"polygon: {points: [[0, 0], [1, 2], [0, 1]]}", polygon({{0, 0}, c2, {0, 1}})},
           {"plane: {point_1: [1, 2, 3], point_2: [1, 5, 6]}", plane(c, {1, 5, 6})},
           {"channel: " + corners, channel(c, {4, 5, 6})},
           {"box: " + corners, box(c, {4, 5, 6})},
           {"sphere: {" + solid + "radius: 4}", sphere(c, 4)},
           {"cylinder: {" + solid + "radius: 4, height: 5}", cylinder(c, 4, 5)},
           {"elliptic_cylinder: {" + solid + "a: 4, b: 5, height: 6}",
            elliptic_cylinder(c, 4, 5, 6)},
           {"torus: {" + solid + "radius: 5, radius_tube: 4}", torus(c, 5, 4)},
           {"cone: {" + solid + "radius: 4, height: 5}", cone(c, 4, 5)},
           {"triangular_prism: {" + solid + "side: 4, height: 5}", triangular_prism(c, 4, 5)},
           {"iso_triangular_prism: {" + solid + "base: 4, height: 5, height_prism: 6}",
            iso_triangular_prism(c, 4, 5, 6)},
           {"tetrahedron: {" + solid + "radius: 4}", tetrahedron(c, 4)},
           {"boxes: {box_bounds: [[[1, 4], [2, 5], [3, 6]]]}", boxes({{{1, 2, 3}, {4, 5, 6}}})}}) {
    expect_reads_as(text, shape);
  }
}

TEST(ShapeFile, SaysEveryOperation) {
  const Shape disc = circle({0, 0}, 1);
  const Shape moved = disc.rotate(std::numbers::pi / 3, {0, 0, 1}, {1, 2}).translate({3, 4});
  expect_reads_as(
      R"(
version: 1
define: [&disc {circle: {center: [0, 0], radius: 1}}]
difference:
  - union: [*disc, {shape: *disc, scale: 2, name: big}]
  - intersection: [*disc, {complement: *disc}]
  - shape: *disc
    transform:
      - rotate: {angle: pi/3, center: [1, 2]}
      - translate: [3, 4]
      - repeat: {spacing: 5, repeat_lower: [-1, 0], repeat_higher: [1, 2]}
)",
      disc + disc.scale(2).named("big") - (disc & ~disc) - moved.repeat(5, {-1, 0, 0}, {1, 2, 0}));
}

TEST(ShapeFile, TurnsAboutYAsSymDoes) {
  const auto middle = [](const std::string& axis, int along) {
    const Bounds bounds =
        parsed("sphere: {center: [5, 7, 0], radius: 1}\nrotate: {angle: pi/2, axis: " + axis + "}")
            .bounds();
    return bounds.low[along] + 1;
  };
  EXPECT_NEAR(middle("y", 2), 5, 1e-9);
  EXPECT_NEAR(middle("[0, 1, 0]", 2), -5, 1e-9);
  EXPECT_NEAR(middle("x", 2), 7, 1e-9);
  EXPECT_NEAR(middle("z", 1), 5, 1e-9);
}

TEST(ShapeFile, SaysEveryKindOfParameter) {
  expect_reads_as(R"yaml(
parameters:
  r: [1, 2]
  ν: 1/4
  n: {values: [1, 2, 3]}
  a, b: {values: [[1, 2], [3, 4]]}
order_by: {key: r, descending: true}
circle: {center: [a, "max(b, n)"], radius: r/2}
)yaml",
                  circle({Expr::parse("a"), Expr::parse("max(b, n)")}, Expr::parse("r/2"))
                      .with_parameters(Parameterization()
                                           .with("r", 1, 2)
                                           .with("ν", 0.25)
                                           .with_table({"n"}, {1, 2, 3})
                                           .with_table({"a", "b"}, {1, 2, 3, 4})
                                           .ordered_by("r", true)));
}

TEST(ShapeFile, LabelsTheRowsOfADiscreteShape) {
  const Batch rows = sample_interior(parsed(R"(
order_by: k
discrete:
  labels: {k: [1, 10]}
  shapes:
    - line_1d: {point_1: 0, point_2: 1}
    - line_1d: {point_1: k - 1, point_2: k}
)"),
                                     100);
  const std::vector<double> k = test::column(rows, "k");
  const std::vector<double> x = test::column(rows, "x");
  EXPECT_TRUE(std::ranges::is_sorted(k) && k.front() < k.back());
  for (std::size_t i = 0; i < k.size(); ++i) EXPECT_EQ(std::ceil(x[i]), k[i]);
}

TEST(ShapeFile, NamesTheLineAndTheCauseOfEachFault) {
  const std::string disc = "circle: {center: [0, 0], radius: 1}\n";
  const std::string start = "circle:\n  center: [0, 0]\n  ";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "'a.yaml', line 1: the file is empty"},
           {"version: 2\nblob: 1", "line 1: the file has version 2"},
           {"\ncirlce: {}", "line 2: unknown key 'cirlce' in a shape; did you mean 'circle'?"},
           {start + "radus: 1", "line 3: unknown key 'radus' in 'circle'; did you mean 'radius'?"},
           {"circle: {center: [0, 0], radius:1}", "put a space after the colon"},
           {start, "line 2: 'circle' needs the key 'radius'"},
           {start + "radius:", "line 3: 'radius' needs a number, but is empty"},
           {start + "radius: -1", "line 1: the radius of a circle must be positive"},
           {start + "radius: 1,5", "line 3: "},
           {start + "radius: 1/0", "line 3: 'radius' needs a finite number"},
           {start + "radius: r", "line 3: parameter 'r' has no range"},
           {start + "radius: widht\nparameters: {width: 1}", "did you mean 'width'?"},
           {"parameters: {r: [-1, 1]}\nunion:\n- " + disc + "- circle: {center: [0, 0], radius: r}",
            "line 4: the radius of a circle must be positive"},
           {"circle: {center: [0, 0], radius: max(1, 2)}", "put it in quotes"},
           {"circle: {center: [0, 0, 0], radius: 1}", "needs [x, y] in 2-D, not a list of 3"},
           {"union:\n- " + disc + "- point_1d: {point: 0}", "line 3: cannot combine a 2-D"},
           {"union: []", "one or more shapes"},
           {"name: a", "a shape needs a key"},
           {disc + "union: []", "line 2: one shape cannot be both"},
           {disc + "scale: 2\ntranslate: [1, 1]", "line 3: keys have no order"},
           {disc + "rotate: {angle: 1, axis: x}", "line 2: a 2-D shape can be rotated about z"},
           {disc + "repeat: {spacing: 1, repeat_lower: [0, 0], repeat_higher: [1.5, 1]}",
            "needs whole numbers"},
           {disc + "parameters: {r: [2, 1]}", "line 2: parameter 'r' runs from 2 down to 1"},
           {disc + "parameters: {r: [1, 2, 3]}", "[low, high] or {values: [...]}"},
           {disc + "parameters: {pi: 3}", "'pi' cannot name a parameter"},
           {disc + "parameters: {'a, b': {values: [[1, 2], [3]]}}", "needs rows of 2"},
           {disc + "parameters: {a: 1, 'a, b': {values: [[1, 2]]}}", "other values already"},
           {disc + "order_by: t", "line 2: cannot order by 't'"},
           {"mesh: {file: a.stl, airtight: maybe}", "needs true or false"}}) {
    const std::string_view bytes = text;
    EXPECT_ERROR(parsed(bytes), InvalidInput, message);
  }
  EXPECT_ERROR(parsed("\nmesh: absent.stl"), FileError, "'a.yaml', line 2, at 'absent.stl'");
}

}  // namespace
}  // namespace headrace
