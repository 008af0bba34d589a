#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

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

/// The first `count` words that the input has left, or fewer.
std::vector<std::uint32_t> peek_words(Input& input, std::size_t count, std::endian order) {
  const std::string_view bytes = input.peek(4 * count);
  std::vector<std::uint32_t> words(std::min(count, bytes.size() / 4));
  for (std::size_t i = 0; i < 4 * words.size(); ++i) {
    const std::size_t place = order == std::endian::little ? i % 4 : 3 - i % 4;
    words[i / 4] |= std::uint32_t{static_cast<unsigned char>(bytes[i])} << 8 * place;
  }
  return words;
}

/// Geomview's order is big-endian, but other programs write their machine's. Counts are small
/// numbers in the right order.
std::endian byte_order_of(Input& input) {
  const auto sum_in = [&](std::endian order) {
    const std::vector<std::uint32_t> counts = peek_words(input, 2, order);
    return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
  };
  return sum_in(std::endian::little) < sum_in(std::endian::big) ? std::endian::little
                                                                : std::endian::big;
}

/// After the first face. Geomview ends each with a count of colour values, and other programs go on
/// to the next face, whose corners would be distinct numbers of vertices.
bool faces_have_colours(Input& input, std::endian order, std::int64_t vertices) {
  const std::vector<std::uint32_t> next = peek_words(input, 4, order);
  if (next.size() < 4) return !next.empty();
  return next[0] < 3 || std::max({next[1], next[2], next[3]}) >= vertices ||
         (next[1] | next[2] | next[3]) == 0;
}

}  // namespace

void read_off(Input& input, Builder& builder, const std::filesystem::path& /*folder*/) {
  Tokens tokens(input, true);
  if (!tokens.more()) tokens.expected("'OFF'");
  const Layout layout = read_keyword(input, tokens);
  const auto order = layout.binary ? std::optional(byte_order_of(input)) : std::nullopt;
  Rows rows(input, tokens, order);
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
  bool has_colours = false;
  for (std::int64_t i = 0; i < faces; ++i) {
    rows.begin_row();
    builder.add_polygon(rows.corners(Scalar::i32, Scalar::i32, builder, vertices));
    if (i == 0 && order) has_colours = faces_have_colours(input, *order, vertices);
    if (has_colours) skip_floats(rows.length(Scalar::i32));
    rows.end_row();
  }
  rows.finish(builder);
}

}  // namespace headrace::readers
