#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "readers/formats.hpp"
#include "readers/words.hpp"

namespace headrace::readers {
namespace {

class Obj {
 public:
  Obj(Input& input, Builder& builder) : input_(input), builder_(builder) {}

  void read() {
    std::string_view line;
    while (next_statement(line)) {
      Words words(line);
      const std::string_view keyword = words.next();
      if (is_word(keyword, "v")) {
        read_vertex(words);
      } else if (is_word(keyword, "f") || is_word(keyword, "fo")) {
        read_face(words);
      } else if (is_word(keyword, "g") || is_word(keyword, "o")) {
        const std::string_view name = trimmed(without_comment(words.rest()));
        if (is_word(keyword, "o")) object_ = name;
        builder_.begin_part(name.empty() || name == "(null)" ? object_ : name);
      } else if (!keyword.starts_with('#') && !is_word(keyword, "vn") && !is_word(keyword, "vt")) {
        pass_over(keyword);
      }
    }
    if (std::cmp_greater(highest_index_, builder_.vertex_count())) {
      fail("{}: a face uses vertex {}, which is out of range: the file has {}", highest_place_,
           highest_index_, builder_.vertex_count());
    }
    if (free_form_ && builder_.face_count() == 0) {
      fail("{}: the file has only free-form (NURBS) surfaces; export it as polygons",
           input_.source());
    }
    builder_.suspect_if_unended();
    look_for_a_cut();
  }

 private:
  /// The next line, joined with those that a backslash continues it on.
  bool next_statement(std::string_view& line) {
    if (!input_.next_line(line)) return false;
    line = trimmed(without_byte_order_mark(line));
    if (!line.ends_with('\\') || without_comment(line).size() < line.size()) return true;
    // A Windows folder may end in a backslash too, and a name in Shift JIS in the same byte.
    if (starts_with_word(line, "mtllib") || starts_with_word(line, "usemtl") ||
        (line.size() > 1 && (line[line.size() - 2] & 0x80) != 0)) {
      return true;
    }
    joined_ = line;
    while (joined_.ends_with('\\')) {
      joined_.back() = ' ';
      while (input_.next_line(line) && trimmed(line).empty()) line = {};
      joined_ += trimmed(line);
      line = {};
    }
    line = joined_;
    return true;
  }

  void read_vertex(Words& words) {
    Point point;
    for (double& x : point) {
      if (words.take_number(x)) continue;
      const std::string_view word = words.next();
      const std::size_t comment = word.find('#');
      if (const auto value = parse_number(word.substr(0, comment));
          value && comment != npos && &x == &point.back()) {
        x = *value;
      } else if (word.empty()) {
        input_.fail("a vertex needs three coordinates{}", input_.cut_short_hint());
      } else {
        input_.fail("expected a coordinate but found {}{}", excerpt(word), input_.cut_short_hint());
      }
    }
    builder_.add_vertex(point);
  }

  void read_face(Words& words) {
    corners_.clear();
    for (std::string_view rest = words.rest(); !rest.empty() && rest.front() != '#';) {
      corners_.push_back(take_corner(rest));
    }
    if (input_.line_is_unended() && corners_.size() < 3)
      input_.fail_cut_short("a face's third corner");
    vertices_at_last_face_ = builder_.vertex_count();
    builder_.add_polygon(corners_);
  }

  /// Takes v, v/vt, v//vn or v/vt/vn, and the spaces after it.
  Index take_corner(std::string_view& rest) {
    const char* at = rest.data();
    const char* end = at + rest.size();
    const bool relative = *at == '-';
    if (relative || *at == '+') ++at;
    const char* digits = at;
    std::uint64_t number = 0;
    while (at != end && is_digit(*at)) number = 10 * number + (*at++ - '0');
    const bool plain = at != digits && at - digits <= 18;
    if (plain && at != end && *at == '/') {
      while (at != end && !is_space(*at) && *at != '#') ++at;
    }
    auto index = static_cast<std::int64_t>(relative ? -number : number);
    if (!plain || (at != end && !is_space(*at) && *at != '#')) [[unlikely]] {
      const std::string_view word = Words(rest).next();
      const auto odd = parse_integer(word);
      if (!odd)
        input_.fail("expected an index but found {}{}", excerpt(word), input_.cut_short_hint());
      index = *odd;
      at = word.data() + word.size();
    }
    while (at != end && is_space(*at)) ++at;
    rest = {at, end};
    return resolve(index);
  }

  Index resolve(std::int64_t index) {
    const auto known = static_cast<std::int64_t>(builder_.vertex_count());
    if (index > 0 && index <= known) [[likely]] {
      return static_cast<Index>(index - 1);
    }
    if (index == 0) input_.fail("a face uses index 0, but OBJ counts vertices from 1");
    if (index < -known) {
      input_.fail("a face has index {}, which is out of range: {} vertices come before it", index,
                  known);
    }
    if (index < 0) return static_cast<Index>(known + index);
    if (index > highest_index_) {  // The vertex may yet come.
      highest_index_ = index;
      highest_place_ = input_.place();
    }
    return static_cast<Index>(index - 1);
  }

  /// OBJ has neither counts nor an end mark, so a file cut between lines still parses.
  void look_for_a_cut() {
    if (has_loose_elements_ || builder_.face_count() == 0) return;
    Index highest = 0;
    for (const Face& face : builder_.faces())
      highest = std::max({highest, face[0], face[1], face[2]});
    if (highest + 1 == builder_.vertex_count()) return;
    if (vertices_at_last_face_ < builder_.vertex_count()) {
      builder_.warn("no face follows the last vertices, so the file may have been cut short");
    } else {
      builder_.suspect("no face uses the last vertices");
    }
  }

  /// Statements that say nothing about the surface are many, and programs add their own. But a
  /// vertex or face that is passed over would change the shape.
  void pass_over(std::string_view keyword) {
    if (is_word(keyword, "surf") && !std::exchange(free_form_, true)) {
      builder_.warn("free-form (NURBS) surfaces were left out; export them as polygons");
    }
    if (is_one_of(keyword, "l p curv surf")) has_loose_elements_ = true;
    if (keyword.empty()) return;
    const char first = to_lower(keyword[0]);
    const bool glued = keyword.size() > 1 && (first == 'v' || first == 'f') &&
                       !(to_lower(keyword[1]) >= 'a' && to_lower(keyword[1]) <= 'z');
    if (glued || (builder_.vertex_count() > 0 && parse_number(keyword))) {
      input_.fail("expected an OBJ keyword and a space, such as 'v ' or 'f ', but found {}",
                  excerpt(keyword));
    }
  }

  Input& input_;
  Builder& builder_;
  std::string joined_;
  std::string object_;
  std::vector<Index> corners_;
  std::int64_t highest_index_ = 0;
  std::string highest_place_;
  std::size_t vertices_at_last_face_ = 0;
  bool has_loose_elements_ = false;
  bool free_form_ = false;
};

}  // namespace

void read_obj(Input& input, Builder& builder, const std::filesystem::path& /*folder*/) {
  Obj(input, builder).read();
}

}  // namespace headrace::readers
