#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "readers/formats.hpp"
#include "readers/words.hpp"

// Stored normals are never read: too many programs write zeros, NaNs or stale ones.

namespace headrace::readers {
namespace {

Point corner_of(std::string_view facet, int corner) {
  const char* at = facet.data() + 12 * (corner + 1);
  return {load<float>(at), load<float>(at + 4), load<float>(at + 8)};
}

void add_facet(Builder& builder, std::string_view facet) {
  builder.add_triangle({corner_of(facet, 0), corner_of(facet, 1), corner_of(facet, 2)});
}

bool is_padding(std::string_view bytes) {
  return std::all_of(bytes.begin(), bytes.end(),
                     [&](char c) { return is_space(c) || c == bytes.front(); });
}

/// Whether bytes past the declared facets are more of them, rather than padding or a footer.
bool looks_like_facet(std::string_view facet) {
  if (facet.size() < stl_facet_bytes || is_padding(facet)) return false;
  if (std::all_of(facet.begin(), facet.end(), [](char c) { return c >= 0 && c < 127; }) &&
      facet.find('\0') == npos) {
    return false;
  }
  for (int corner = 0; corner < 3; ++corner) {
    for (const double x : corner_of(facet, corner)) {
      if (!(std::abs(x) < 1e12)) return false;
    }
  }
  return true;
}

/// Programs that stream facets out leave the count at 0, and some let it wrap at 16 bits.
void read_undeclared_facets(Input& input, Builder& builder, std::uint32_t declared) {
  while (looks_like_facet(input.peek(stl_facet_bytes)) ||
         (declared == 0 && input.peek(stl_facet_bytes).size() == stl_facet_bytes &&
          !is_padding(input.peek(4 * stl_facet_bytes)))) {
    add_facet(builder, input.take(stl_facet_bytes));
  }
  const bool more_follows = !is_padding(input.peek(4096));
  if (declared == 0 && more_follows) {
    input.fail("the file is cut short inside facet {}; copy or export it again",
               builder.face_count() + 1);
  }
  if (builder.face_count() > declared) {
    builder.warn(fmt::format(
        "the header counts {} facets but {} were read, so the file may have been cut short",
        declared, builder.face_count()));
  }
  if (more_follows) builder.warn("the bytes after the last facet are not STL, and were left out");
}

class AsciiStl {
 public:
  AsciiStl(Input& input, Builder& builder) : input_(input), builder_(builder), tokens_(input) {}

  void read() {
    while (tokens_.more()) {
      const std::string_view word = tokens_.line().next();
      if (is_word(word, "vertex")) {
        read_vertex();
      } else if (is_word(word, "outer") || is_word(word, "loop") || is_word(word, "outerloop")) {
        continue;
      } else if (is_word(word, "facet")) {
        begin_facet();
      } else if (is_word(word, "normal")) {
        skip_normal();
      } else if (starts_with_word(word, "end")) {
        end(word.size() == 3 ? tokens_.line().next() : word.substr(3));
      } else if (is_word(word, "solid")) {
        begin_solid();
      } else if (is_word(word, "color") || word.starts_with('#') || word.starts_with("//")) {
        tokens_.skip_line();
      } else {
        refuse(word);
      }
    }
    if (in_facet_) cut_short();
    if (in_solid_) builder_.warn("there is no 'endsolid', so the file may have been cut short");
  }

 private:
  [[noreturn]] void cut_short() const {
    input_.fail("the file is cut short inside a facet; copy or export it again");
  }

  [[noreturn]] void refuse(std::string_view word) {
    if (tokens_.line().empty() && input_.line_is_unended()) cut_short();
    input_.fail("expected an STL keyword, such as 'facet' or 'vertex', but found {}",
                excerpt(word));
  }

  void read_vertex() {
    Point& corner = corners_.emplace_back();
    for (double& x : corner) x = tokens_.number("a coordinate");
    builder_.check(corner);
    in_facet_ = true;
  }

  void begin_facet() {
    if (in_facet_) end_facet();
    in_facet_ = in_solid_ = true;
  }

  void end_facet() {
    if (corners_.size() < 3) input_.fail("a facet has {} vertices, but needs 3", corners_.size());
    builder_.add_polygon(corners_);
    corners_.clear();
    in_facet_ = false;
  }

  void skip_normal() {
    Words& line = tokens_.line();
    for (int i = 0; i < 3 && !line.empty() && !starts_with_word(line.rest(), "outer"); ++i) {
      line.next();
    }
  }

  /// The rest of the line, or in a file without line ends, the text before `next_keywords`.
  std::string_view take_name(std::string_view next_keywords) {
    const std::string_view rest = tokens_.line().rest();
    const std::size_t size = std::min(rest.size(), find_word(rest, next_keywords));
    tokens_.line() = Words(rest.substr(size));
    return trimmed(rest.substr(0, size));
  }

  void begin_solid() {
    if (in_facet_) end_facet();
    std::string_view name = take_name("facet normal ");
    if (name.size() >= 2 && name.starts_with('"') && name.find('"', 1) == name.size() - 1) {
      name = name.substr(1, name.size() - 2);
    }
    builder_.begin_part(name);
    in_solid_ = true;
  }

  void end(std::string_view what) {
    if (is_word(what, "loop")) return;
    const bool ends_solid = starts_with_word(what, "solid");
    if (!ends_solid && !is_word(what, "facet")) refuse("end" + std::string(what));
    if (in_facet_) end_facet();
    if (!ends_solid) return;
    in_solid_ = false;
    builder_.begin_part("");
    // Files joined by `cat` may have the next solid on this line: "endsolid asolid b".
    const std::string_view rest = tokens_.line().rest();
    const std::size_t facet = find_word(rest, "facet normal ");
    const std::size_t solid = find_word(rest.substr(0, facet), "solid ");
    tokens_.line() = Words(solid == npos ? "" : rest.substr(solid));
    if (facet != npos || tokens_.line().empty()) return;
    const std::string next_solid(trimmed(tokens_.line().rest().substr(5)));
    tokens_.skip_line();
    builder_.begin_part(next_solid);  // A part exists only once a facet follows.
  }

  Input& input_;
  Builder& builder_;
  Tokens tokens_;
  std::vector<Point> corners_;
  bool in_facet_ = false;
  bool in_solid_ = false;
};

}  // namespace

void read_binary_stl(Input& input, Builder& builder, const std::filesystem::path& /*folder*/) {
  const std::string_view header = input.take(stl_header_bytes);
  if (header.size() < stl_header_bytes) {
    input.fail("the file is cut short inside the header of a binary STL; copy or export it again");
  }
  const auto declared = stl_facet_count(header);
  const auto cut_short = [&](std::uint64_t whole_facets) {
    input.fail(
        "the header counts {} facets but the file holds {}, so it was cut short or is no binary "
        "STL; copy or export it again",
        declared, whole_facets);
  };
  if (const auto left = input.remaining(); left && *left / stl_facet_bytes < declared) {
    cut_short(*left / stl_facet_bytes);
  }
  builder.expect_corners(declared);
  for (std::uint32_t i = 0; i < declared; ++i) {
    const std::string_view facet = input.take(stl_facet_bytes);
    if (facet.size() < stl_facet_bytes) cut_short(i);
    add_facet(builder, facet);
  }
  read_undeclared_facets(input, builder, declared);
}

void read_ascii_stl(Input& input, Builder& builder, const std::filesystem::path& /*folder*/) {
  AsciiStl(input, builder).read();
}

}  // namespace headrace::readers
