#include "headrace/primitives.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "recipe/shape.hpp"
#include "recipe/values.hpp"

namespace headrace::recipe {
namespace {

/// Reads the values under a primitive's keys, as the types that its function takes.
struct Arguments {
  const config::Entry& entry;
  std::span<const std::string_view> keys;
  int dims;
  const std::vector<std::string>& parameters;

  const Node& node(std::size_t i) const {
    return entry.value->at(keys[i], fmt::format("'{}'", entry.key));
  }
  std::string what(std::size_t i) const { return fmt::format("'{}'", keys[i]); }

  void read(std::size_t i, Expr& size) const { size = read_formula(node(i), what(i), parameters); }
  void read(std::size_t i, Coordinates& point) const {
    point = read_point(node(i), what(i), dims, parameters);
  }
  void read(std::size_t i, double& normal) const {
    normal = entry.value->find(keys[i]) == nullptr ? 1 : read_number(node(i), what(i));
  }
  void read(std::size_t i, std::vector<Coordinates>& points) const {
    for (const config::NodePtr& item : node(i).as_list(what(i))) {
      points.push_back(read_point(*item, "a point", dims, parameters));
    }
  }
  void read(std::size_t i, std::vector<Bounds>& all) const {
    for (const config::NodePtr& item : node(i).as_list(what(i))) {
      Bounds& bounds = all.emplace_back();
      for (int axis = 0; const Node* range : read_axes(*item, "a box's ranges", dims)) {
        if (range->items.size() != 2) range->refuse("each axis of a box", "[low, high]");
        bounds.low[axis] = read_number(*range->items[0], what(i));
        bounds.high[axis] = read_number(*range->items[1], what(i));
        if (bounds.low[axis] >= bounds.high[axis]) {
          range->place.fail("a box is swapped or flat in {}; give [low, high]", "xyz"[axis]);
        }
        ++axis;
      }
    }
  }

  template <class... Types>
  Shape call(Shape (*function)(Types...)) const {
    std::tuple<std::remove_cvref_t<Types>...> values;
    std::size_t i = 0;
    std::apply([&](auto&... value) { (read(i++, value), ...); }, values);
    return located(entry.place, [&] { return std::apply(function, values); });
  }
};

template <auto Function>
Shape build(const Arguments& arguments) {
  return arguments.call(Function);
}

struct Kind {
  std::string_view name;
  int dims;
  Shape (*make)(const Arguments&);
  /// The YAML keys, in the order of the function's arguments.
  std::array<std::string_view, 4> keys;
};

constexpr Kind primitive_kinds[] = {
    {"point_1d", 1, build<point_1d>, {"point"}},
    {"line_1d", 1, build<line_1d>, {"point_1", "point_2"}},
    {"line", 2, build<line>, {"point_1", "point_2", "normal"}},
    {"channel_2d", 2, build<channel_2d>, {"point_1", "point_2"}},
    {"rectangle", 2, build<rectangle>, {"point_1", "point_2"}},
    {"circle", 2, build<circle>, {"center", "radius"}},
    {"triangle", 2, build<triangle>, {"center", "base", "height"}},
    {"ellipse", 2, build<ellipse>, {"center", "major", "minor"}},
    {"polygon", 2, build<polygon>, {"points"}},
    {"plane", 3, build<plane>, {"point_1", "point_2", "normal"}},
    {"channel", 3, build<channel>, {"point_1", "point_2"}},
    {"box", 3, build<box>, {"point_1", "point_2"}},
    {"sphere", 3, build<sphere>, {"center", "radius"}},
    {"cylinder", 3, build<cylinder>, {"center", "radius", "height"}},
    {"elliptic_cylinder", 3, build<elliptic_cylinder>, {"center", "a", "b", "height"}},
    {"torus", 3, build<torus>, {"center", "radius", "radius_tube"}},
    {"cone", 3, build<cone>, {"center", "radius", "height"}},
    {"triangular_prism", 3, build<triangular_prism>, {"center", "side", "height"}},
    {"iso_triangular_prism",
     3,
     build<iso_triangular_prism>,
     {"center", "base", "height", "height_prism"}},
    {"tetrahedron", 3, build<tetrahedron>, {"center", "radius"}},
    {"boxes", 3, build<boxes>, {"box_bounds"}},
};

}  // namespace

std::vector<std::string_view> primitive_names() {
  std::vector<std::string_view> names;
  for (const Kind& kind : primitive_kinds) names.push_back(kind.name);
  return names;
}

Shape read_primitive(const config::Entry& entry, const std::vector<std::string>& parameters) {
  const Kind& kind = *std::ranges::find(primitive_kinds, entry.key, &Kind::name);
  const std::span keys(kind.keys.begin(), std::ranges::find(kind.keys, std::string_view()));
  for (const config::Entry& argument : entry.value->entries) check_not_split(*argument.value);
  entry.value->check_keys(keys, fmt::format("'{}'", kind.name));
  return kind.make({entry, keys, kind.dims, parameters});
}

}  // namespace headrace::recipe
