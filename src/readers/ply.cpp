#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "readers/formats.hpp"
#include "readers/rows.hpp"

namespace headrace::readers {
namespace {

enum class Role : std::uint8_t { x, y, z, polygon, strips, other };

struct Property {
  Role role = Role::other;
  Scalar type = Scalar::f32;
  /// Present for a list.
  std::optional<Scalar> length_type{};
  /// An earlier list of the same row is a polygon too, and the row has only one face number.
  bool follows_polygon = false;
};

struct Element {
  std::string name;
  std::uint64_t count = 0;
  std::vector<Property> properties{};

  bool has(Role role) const { return std::ranges::count(properties, role, &Property::role) > 0; }
  bool holds_vertices() const { return is_one_of(name, "vertex vertices"); }
  bool holds_faces() const { return is_one_of(name, "face faces"); }
};

class Ply {
 public:
  Ply(Input& input, Builder& builder) : input_(input), builder_(builder), tokens_(input, true) {}

  void read() {
    read_header();
    check_elements();
    Rows rows(input_, tokens_, order_);
    for (const Element& element : elements_) {
      if (element.properties.empty()) continue;
      const bool is_vertex = element.holds_vertices();
      if (element.has(Role::polygon)) builder_.begin_rank(0);
      if (element.has(Role::strips)) builder_.begin_rank(1);
      for (std::uint64_t i = 0; i < element.count; ++i) {
        Point point{};
        rows.begin_row();
        for (const Property& property : element.properties) read_property(rows, property, point);
        rows.end_row();
        if (is_vertex) builder_.add_vertex(point);
      }
    }
    rows.finish(builder_);
  }

 private:
  void read_header() {
    if (!is_word(tokens_.next(), "ply")) input_.fail("a PLY file must start with 'ply'");
    bool has_format = false;
    for (;;) {
      if (!tokens_.more()) tokens_.expected("'end_header'");
      const std::string_view keyword = tokens_.next();
      if (is_word(keyword, "end_header")) break;
      if (is_word(keyword, "format")) {
        read_format(tokens_.line().next());
        has_format = true;
      } else if (is_word(keyword, "element")) {
        elements_.push_back({std::string(tokens_.line().next())});
        elements_.back().count = tokens_.count("an element's count");
      } else if (is_word(keyword, "property")) {
        declare_property(tokens_.line());
      } else if (starts_with_word(keyword, "property") || starts_with_word(keyword, "element")) {
        input_.fail("expected a plain space after the keyword in {}", excerpt(keyword));
      } else if (parse_number(keyword)) {
        input_.fail("the data starts before 'end_header'");
      }
      tokens_.skip_line();  // Comments come with many keywords, and with none.
    }
    tokens_.skip_line();
    if (!has_format) input_.fail("the header has no 'format' line");
  }

  void read_format(std::string_view format) {
    if (is_word(format, "binary_little_endian")) {
      order_ = std::endian::little;
    } else if (is_word(format, "binary_big_endian")) {
      order_ = std::endian::big;
    } else if (!is_word(format, "ascii")) {
      input_.fail("the format {} is not ascii, binary_little_endian or binary_big_endian",
                  excerpt(format));
    }
  }

  Scalar type_named(std::string_view name) const {
    const auto type = scalar_named(name);
    if (!type) input_.fail("{} is not a PLY type, such as float or int", excerpt(name));
    return *type;
  }

  void declare_property(Words& words) {
    if (elements_.empty()) input_.fail("a property comes before any element");
    Element& element = elements_.back();
    Property property{.follows_polygon = element.has(Role::polygon)};
    if (is_word(words.peek(), "list")) {
      words.next();
      property.length_type = type_named(words.next());
    }
    property.type = type_named(words.next());
    const std::string_view name = words.next();
    if (!property.length_type) {
      if (element.holds_vertices() && is_one_of(name, "x y z")) {
        property.role = static_cast<Role>(to_lower(name[0]) - 'x');
      }
    } else if (is_one_of(name, "vertex_indices vertex_index vertex_ids vertices indices")) {
      if (element.holds_faces()) property.role = Role::polygon;
      if (is_word(element.name, "tristrips")) property.role = Role::strips;
    }
    element.properties.push_back(property);
  }

  void check_elements() {
    std::uint64_t faces = 0;
    for (const Element& element : elements_) {
      if (element.holds_vertices()) {
        if (!element.has(Role::x) || !element.has(Role::y) || !element.has(Role::z)) {
          input_.fail("the vertex element needs the properties x, y and z");
        }
        vertex_count_ += element.count;
      } else if (element.holds_faces() && element.count > 0) {
        if (!element.has(Role::polygon)) input_.fail("the face element has no vertex_indices list");
        faces += element.count;
      }
      builder_.expect(vertex_count_, faces);
    }
  }

  void read_property(Rows& rows, const Property& property, Point& point) {
    if (property.role <= Role::z) {
      point[static_cast<int>(property.role)] = rows.number(property.type, "a coordinate");
    } else if (property.role == Role::polygon) {
      if (property.follows_polygon) builder_.continue_from(builder_.next_number() - 1);
      builder_.add_polygon(
          rows.corners(*property.length_type, property.type, builder_, vertex_count_));
    } else if (property.role == Role::strips) {
      read_strips(rows, property);
    } else {
      auto left = property.length_type ? rows.length(*property.length_type) : 1;
      for (; left > 0; --left) rows.number(property.type, "a property's value");
    }
  }

  /// One list holds many strips, with -1 between them.
  void read_strips(Rows& rows, const Property& property) {
    std::vector<Index> strip;
    for (std::uint64_t left = rows.length(*property.length_type); left > 0; --left) {
      const std::int64_t index = rows.integer(property.type, "a strip's index");
      if (index != -1) strip.push_back(builder_.checked_index(index, vertex_count_));
      if (index != -1 && left > 1) continue;
      builder_.add_strip(strip);
      strip.clear();
    }
  }

  Input& input_;
  Builder& builder_;
  Tokens tokens_;
  std::optional<std::endian> order_;
  std::vector<Element> elements_;
  std::uint64_t vertex_count_ = 0;
};

}  // namespace

void read_ply(Input& input, Builder& builder, const std::filesystem::path& /*folder*/) {
  Ply(input, builder).read();
}

}  // namespace headrace::readers
