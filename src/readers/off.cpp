#include <string>

#include "readers/formats.hpp"
#include "readers/rows.hpp"

namespace headrace::readers {
namespace {

/// What the keyword, [ST][C][N][4][n]OFF, says of each vertex.
struct Layout {
  bool binary = false;
  /// A fourth coordinate divides the others.
  bool homogeneous = false;
  /// Normal, colour and texture values.
  int extras = 0;
};

Layout read_keyword(Input& input, Tokens& tokens) {
  Layout layout;
  const std::size_t at = find_word(tokens.line().peek(), "off");
  if (at == npos) return layout;  // The keyword is optional.
  const std::string_view line = tokens.line().rest();
  const std::string prefix(line.substr(0, at));
  tokens.line() = Words(line.substr(at + 3));  // ModelNet joins the first count to it.
  const auto has = [&](std::string_view letters) { return prefix.find(letters) != npos; };
  layout.binary = is_word(tokens.line().peek(), "binary");
  layout.homogeneous = has("4");
  layout.extras = (has("N") ? 3 : 0) + (has("C") ? 4 : 0) + (has("ST") ? 2 : 0);
  // "noff" in lower case throughout is NOFF, not nOFF.
  if (prefix.ends_with('n') && line[at] == 'O' &&
      (layout.binary || tokens.integer("the dimension") != 3)) {
    input.fail("only three-dimensional OFF files are meshes");
  }
  return layout;
}

}  // namespace

void read_off(Input& input, Builder& builder, const std::filesystem::path& /*folder*/) {
  Tokens tokens(input, true);
  if (!tokens.more()) tokens.expected("'OFF'");
  const Layout layout = read_keyword(input, tokens);
  Rows rows(input, tokens, layout.binary ? std::optional(std::endian::big) : std::nullopt);
  const std::int64_t vertices = rows.integer(Scalar::i32, "the number of vertices");
  const std::int64_t faces = rows.integer(Scalar::i32, "the number of faces");
  if (vertices < 0 || faces < 0) input.fail("the numbers of vertices and faces cannot be negative");
  if (layout.binary) rows.integer(Scalar::i32, "the number of edges");
  tokens.skip_line();
  builder.expect(vertices, faces);

  const auto skip_floats = [&](std::uint64_t count) {
    for (; count > 0; --count) rows.number(Scalar::f32, "a colour or normal");
  };
  for (std::int64_t i = 0; i < vertices; ++i) {
    rows.begin_row();
    Point point;
    for (double& x : point) x = rows.number(Scalar::f32, "a coordinate");
    const double weight = layout.homogeneous ? rows.number(Scalar::f32, "a coordinate") : 1;
    builder.add_vertex({point[0] / weight, point[1] / weight, point[2] / weight});
    if (layout.binary) skip_floats(layout.extras);
    rows.end_row();
  }
  for (std::int64_t i = 0; i < faces; ++i) {
    rows.begin_row();
    builder.add_polygon(rows.corners(Scalar::i32, Scalar::i32, builder, vertices));
    if (layout.binary) skip_floats(rows.length(Scalar::i32));
    rows.end_row();
  }
  rows.finish(builder);
}

}  // namespace headrace::readers
