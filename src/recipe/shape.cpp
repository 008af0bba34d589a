#include "recipe/shape.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "headrace/primitives.hpp"
#include "readers/outline.hpp"
#include "readers/read.hpp"
#include "recipe/shared_meshes.hpp"
#include "recipe/values.hpp"
#include "shape/node.hpp"

namespace fs = std::filesystem;

namespace headrace::recipe {
namespace {

using config::Entry;
using Keys = std::vector<std::string_view>;

constexpr int format_version = 1;

Keys operator+(Keys a, const Keys& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

std::vector<const Entry*> entries_among(const Node& mapping, const Keys& keys) {
  std::vector<const Entry*> found;
  for (const Entry& entry : mapping.entries) {
    if (std::ranges::find(keys, entry.key) != keys.end()) found.push_back(&entry);
  }
  return found;
}

std::array<std::int64_t, 3> read_steps(const Node& repeat, std::string_view key, int dims) {
  const std::string what = fmt::format("'{}'", key);
  std::array<std::int64_t, 3> steps{};
  for (int axis = 0; const Node* value : read_axes(repeat.at(key, "'repeat'"), what, dims)) {
    const double step = read_number(*value, what);
    if (step != std::floor(step) || std::abs(step) > 1e15) value->refuse(what, "whole numbers");
    steps[axis++] = static_cast<std::int64_t>(step);
  }
  return steps;
}

struct ReadMesh {
  std::shared_ptr<const accel::MeshIndex> index;
  std::shared_ptr<const void> identity = std::make_shared<char>();
};

class Reader {
 public:
  Reader(fs::path folder, const MeshOptions& options)
      : folder_(std::move(folder)), options_(options) {}

  ShapeFile read(const Node& root) && {
    const Node* version = root.find("version");
    if (version != nullptr && read_number(*version, "'version'") != format_version) {
      version->place.fail("the file has version {}, and this headrace reads {}; upgrade headrace",
                          printable(version->text), format_version);
    }
    if (root.is_null()) root.place.fail("the file is empty; it needs a shape");
    check_shape_keys(root, shape_keys_ + Keys{"version", "parameters", "order_by", "define"});
    if (const Node* given = root.find("parameters")) parameters_ = read_parameters(*given);
    names_ = parameters_.names();

    const Shape bare = build(root);
    parameters_ = parameters_.with(bare.parameterization());
    if (const Node* order = root.find("order_by")) parameters_ = read_order(*order, parameters_);
    const Shape shape = bare.with_parameters(parameters_);
    if (!names_.empty()) check_sizes(shape);
    return {shape, std::move(mesh_paths_), std::move(warnings_)};
  }

 private:
  static void check_shape_keys(const Node& node, const Keys& known) {
    if (!node.is_mapping()) node.refuse("a shape", "a mapping such as 'box: ...' or 'union: ...'");
    node.check_keys(known, "a shape");
  }

  /// A size that depends on parameters can be checked only once the whole shape is built. If the
  /// check fails, the error gives the line of the first subshape that fails on its own.
  void check_sizes(const Shape& whole) const {
    try {
      whole.bounds();
    } catch (const InvalidInput&) {
      for (const auto& [place, subshape] : subshapes_) {
        located(place, [&] { return subshape.with_parameters(parameters_).bounds(); });
      }
      throw;
    }
  }

  /// Memoized by node, so that a YAML alias reuses its shape.
  Shape shape_of(const Node& node) {
    if (const auto found = built_.find(&node); found != built_.end()) return found->second;
    check_shape_keys(node, shape_keys_);
    return built_.emplace(&node, build(node)).first->second;
  }

  Shape build(const Node& node) {
    const std::vector<const Entry*> kinds = entries_among(node, kinds_);
    if (kinds.empty()) node.place.fail("a shape needs a key such as 'box', 'mesh' or 'union'");
    if (kinds.size() > 1) {
      kinds[1]->place.fail("one shape cannot be both '{}' and '{}'; list them under 'union'",
                           kinds[0]->key, kinds[1]->key);
    }
    Shape shape = base_of(*kinds[0]);
    subshapes_.emplace_back(kinds[0]->place, shape);
    for (const Entry* step : steps_of(node)) {
      shape = transformed(shape, *step);
      subshapes_.emplace_back(step->place, shape);
    }
    const Node* name = node.find("name");
    if (name == nullptr) return shape;
    const std::string& text = name->as_text("'name'");
    return located(name->place, [&] { return shape.named(text); });
  }

  /// A shape's transforms. Tools that rewrite YAML sort its keys, so only a list may give an order.
  std::vector<const Entry*> steps_of(const Node& node) const {
    std::vector<const Entry*> steps = entries_among(node, transforms_ + Keys{"transform"});
    if (steps.size() > 1) {
      steps[1]->place.fail("keys have no order, so put '{}' and '{}' in one list under 'transform'",
                           steps[0]->key, steps[1]->key);
    }
    const Node* list = node.find("transform");
    if (list == nullptr) return steps;
    steps.clear();
    for (const config::NodePtr& step : list->as_list("'transform'")) {
      step->check_keys(transforms_, "a step of 'transform'");
      if (step->entries.size() != 1) step->place.fail("each step of 'transform' needs one key");
      steps.push_back(step->entries.data());
    }
    return steps;
  }

  Shape base_of(const Entry& entry) {
    const Node& value = *entry.value;
    if (entry.key == "shape") return shape_of(value);
    if (entry.key == "mesh") return mesh_from(value);
    if (entry.key == "discrete") return discrete_from(entry);
    if (entry.key == "complement") {
      const Shape operand = shape_of(value);
      return located(entry.place, [&] { return ~operand; });
    }
    if (entry.key == "union") return folded(entry, headrace::operator+);
    if (entry.key == "difference") return folded(entry, headrace::operator-);
    if (entry.key == "intersection") return folded(entry, headrace::operator&);
    if (entry.key == "interface") {
      const std::vector<Shape> sides = shapes_of(value, "'interface'");
      if (sides.size() != 2) value.refuse("'interface'", "a list of two shapes");
      return located(entry.place, [&] { return sides[0].interface(sides[1]); });
    }
    if (entry.key == "polygon" && value.find("file") != nullptr) return polygon_from(value);
    return read_primitive(entry, names_);
  }

  fs::path path_from(const Node& file, std::string_view what) const {
    if (file.as_text(what).find('\0') != std::string::npos) file.refuse(what, "a path");
    return folder_ / file.text;
  }

  Shape polygon_from(const Node& node) {
    node.check_keys(Keys{"file"}, "a 'polygon' from a file");
    const Node& file = *node.find("file");
    const fs::path& path = mesh_paths_.emplace_back(path_from(file, "'file'"));
    return located(file.place, [&] { return read_polygon(path); });
  }

  std::vector<Shape> shapes_of(const Node& list, std::string_view what) {
    if (list.items.empty()) list.refuse(what, "a list of one or more shapes");
    std::vector<Shape> shapes;
    shapes.reserve(list.items.size());
    for (const config::NodePtr& item : list.items) shapes.push_back(shape_of(*item));
    return shapes;
  }

  Shape folded(const Entry& entry, Shape (*combine)(const Shape&, const Shape&)) {
    const std::vector<Shape> shapes = shapes_of(*entry.value, fmt::format("'{}'", entry.key));
    Shape result = shapes[0];
    for (std::size_t i = 1; i < shapes.size(); ++i) {
      result = located(entry.value->items[i]->place, [&] { return combine(result, shapes[i]); });
    }
    return result;
  }

  Shape discrete_from(const Entry& entry) {
    constexpr std::string_view what = "'discrete'";
    entry.value->check_keys(Keys{"labels", "shapes"}, what);
    const Node& given = entry.value->at("labels", what);
    Parameterization labels;
    for (const Entry& label : given.as_mapping("'labels'")) {
      add_parameters(labels, read_table(label, *label.value), label.place);
    }
    // Several `discrete` shapes may share the same labels.
    if (std::ranges::find(labels_, labels) == labels_.end()) {
      add_parameters(parameters_, labels, given.place);
      labels_.push_back(labels);
      names_ = parameters_.names();
    }
    const std::vector<Shape> shapes = shapes_of(entry.value->at("shapes", what), "'shapes'");
    return located(entry.place, [&] { return discrete(shapes, labels); });
  }

  Shape mesh_from(const Node& node) {
    constexpr std::string_view what = "'mesh'";
    if (node.is_mapping())
      node.check_keys(Keys{"file", "files", "airtight", "repair", "nested"}, what);
    const auto flag = [&](std::string_view key, bool otherwise) {
      const Node* value = node.find(key);
      return value == nullptr ? otherwise : value->as_bool(fmt::format("'{}'", key));
    };
    MeshKey key{{}, false, options_, flag("airtight", true)};
    key.options.repair = flag("repair", options_.repair);
    if (const Node* nested = node.find("nested")) {
      key.options.nested =
          located(nested->place, [&] { return nested_named(nested->as_text("'nested'")); });
    }
    const Node* several = node.is_list() ? &node : node.find("files");
    if (several != nullptr && node.find("file") != nullptr)
      several->place.fail("give 'file' or 'files', not both");
    key.is_joined = several != nullptr;
    const Node& given =
        key.is_joined ? *several : (node.is_mapping() ? node.at("file", what) : node);
    const auto add = [&](const Node& file, const std::string& part) {
      key.files.push_back({path_from(file, what), part});
    };
    if (!key.is_joined) add(given, "");
    for (const config::NodePtr& item : given.items) add(*item, "");
    for (const Entry& entry : given.entries) add(*entry.value, entry.key);
    if (key.files.empty())
      given.refuse("'files'", "a list of paths, or a mapping from names to paths");
    return load(key, given.place);
  }

  Shape load(const MeshKey& key, const config::Place& place) {
    try {
      auto& [index, identity] = meshes_[key];
      if (!index) {
        index = located(place, [&] { return shared_mesh(key); });
        for (const MeshFile& file : key.files) mesh_paths_.push_back(file.path);
        std::ranges::copy(index->mesh().warnings(), std::back_inserter(warnings_));
        // A file that serves as a solid and as an open patch is stored once, if it is wound alike.
        const auto twin = meshes_.find({key.files, key.is_joined, key.options, !key.airtight});
        if (twin != meshes_.end() &&
            twin->second.index->mesh().serialize() == index->mesh().serialize())
          identity = twin->second.identity;
      }
      return Shape(shape::make_node(shape::make_mesh_leaf(index, identity)));
    } catch (const FileError& error) {
      throw FileError(fmt::format("read the mesh of {}, at", place.text()), error.path(),
                      error.code().value());
    }
  }

  Shape transformed(const Shape& shape, const Entry& step) const {
    const Node& value = *step.value;
    const std::string what = fmt::format("'{}'", step.key);
    if (step.key == "translate") {
      const Coordinates offset = read_point(value, what, shape.dims(), names_);
      return located(step.place, [&] { return shape.translate(offset); });
    }
    if (step.key == "scale" || step.key == "extrude" || step.key == "revolve") {
      const bool is_full_turn = step.key == "revolve" && value.is_null();
      const Expr size = is_full_turn ? 2 * std::numbers::pi : read_formula(value, what, names_);
      const auto operation = step.key == "scale"
                                 ? &Shape::scale
                                 : (step.key == "extrude" ? &Shape::extrude : &Shape::revolve);
      return located(step.place, [&] { return (shape.*operation)(size); });
    }
    if (step.key == "section") {
      value.check_keys(Keys{"point", "normal"}, what);
      const Coordinates point =
          read_point(value.at("point", what), "'point'", shape.dims(), names_);
      const Coordinates normal =
          read_point(value.at("normal", what), "'normal'", shape.dims(), names_);
      return located(step.place, [&] { return shape.section(point, normal); });
    }
    if (step.key == "rotate") return rotated(shape, step);
    value.check_keys(Keys{"spacing", "repeat_lower", "repeat_higher"}, what);
    const Expr spacing = read_formula(value.at("spacing", what), "'spacing'", names_);
    const auto lower = read_steps(value, "repeat_lower", shape.dims());
    const auto higher = read_steps(value, "repeat_higher", shape.dims());
    return located(step.place, [&] { return shape.repeat(spacing, lower, higher); });
  }

  Shape rotated(const Shape& shape, const Entry& step) const {
    constexpr std::string_view what = "'rotate'";
    const Node& value = *step.value;
    if (value.is_mapping()) value.check_keys(Keys{"angle", "axis", "center"}, what);
    const Expr angle =
        read_formula(value.is_mapping() ? value.at("angle", what) : value, "'angle'", names_);
    const Coordinates axis = axis_from(value.find("axis"));
    Coordinates center;
    if (const Node* given = value.find("center")) {
      center = read_point(*given, "'center'", shape.dims(), names_);
    }
    return located(step.place, [&] { return shape.rotate(angle, axis, center); });
  }

  Coordinates axis_from(const Node* node) const {
    if (node == nullptr || node->text == "z") return {0, 0, 1};
    if (node->text == "x") return {1, 0, 0};
    if (node->text == "y") return {0, -1, 0};  // Sym turns x toward z, which is left-handed.
    if (!node->is_list()) node->refuse("'axis'", "x, y, z or a vector");
    return read_point(*node, "'axis'", 3, names_);
  }

  const Keys kinds_ =
      primitive_names() + Keys{"mesh",       "union",     "difference", "intersection",
                               "complement", "interface", "discrete",   "shape"};
  const Keys transforms_{"translate", "scale", "rotate", "repeat", "extrude", "revolve", "section"};
  const Keys shape_keys_ = kinds_ + transforms_ + Keys{"transform", "name"};

  fs::path folder_;
  MeshOptions options_;
  Parameterization parameters_;
  std::vector<std::string> names_;
  std::vector<Parameterization> labels_;
  std::map<const Node*, Shape> built_;
  /// Every intermediate shape and its place in the file, in the order built.
  std::vector<std::pair<config::Place, Shape>> subshapes_;
  std::map<MeshKey, ReadMesh> meshes_;
  std::vector<fs::path> mesh_paths_;
  std::vector<std::string> warnings_;
};

/// Collects the paths of the meshes and polygons that read_shape would load, without loading them.
void find_meshes(const Node& node, const fs::path& folder, std::set<fs::path>& found) {
  const auto add = [&](const Node* file) {
    if (file != nullptr && file->is_scalar()) found.insert(folder / file->text);
  };
  if (const Node* polygon = node.find("polygon")) add(polygon->find("file"));
  if (const Node* mesh = node.find("mesh")) {
    add(mesh->is_mapping() ? mesh->find("file") : mesh);
    if (const Node* files = mesh->is_mapping() ? mesh->find("files") : mesh) {
      for (const config::NodePtr& item : files->items) add(item.get());
      for (const Entry& entry : files->entries) add(entry.value.get());
    }
  }
  for (const config::NodePtr& item : node.items) find_meshes(*item, folder, found);
  for (const Entry& entry : node.entries) find_meshes(*entry.value, folder, found);
}

std::set<fs::path> files_named_in(const fs::path& file, bool is_mesh) {
  std::error_code unreadable;
  if (!fs::is_regular_file(file, unreadable)) return {};
  try {
    if (is_mesh) return readers::files_named_in(file);
    std::set<fs::path> meshes;
    find_meshes(*config::read_yaml(file), file.parent_path(), meshes);
    return meshes;
  } catch (const InvalidInput&) {
    return {};  // The fault is reported when the shape is read.
  } catch (const FileError&) {
    return {};
  }
}

}  // namespace

ShapeFile shape_from(const Node& root, const fs::path& folder, const MeshOptions& options) {
  return Reader(folder, options).read(root);
}

}  // namespace headrace::recipe

namespace headrace {

bool is_shape_file(const fs::path& path) {
  return is_one_of(lower_case(path.extension().string()), {".yaml", ".yml"});
}

ShapeFile read_shape(const fs::path& path, const MeshOptions& options) {
  return recipe::shape_from(*config::read_yaml(path), path.parent_path(), options);
}

Shape read_polygon(const fs::path& path) {
  std::vector<Coordinates> points;
  for (const auto& [x, y] : readers::read_outline(path)) points.push_back({x, y});
  try {
    return polygon(points);
  } catch (const InvalidInput& error) {
    fail("{}: {}", quoted_path(path), error.what());
  }
}

std::vector<fs::path> input_files(const fs::path& path) {
  std::vector<fs::path> files{path};
  const bool is_mesh = !is_shape_file(path);
  for (const fs::path& named : recipe::files_named_in(path, is_mesh)) {
    files.push_back(named);
    if (is_mesh) continue;
    for (const fs::path& buffer : recipe::files_named_in(named, true)) files.push_back(buffer);
  }
  return files;
}

}  // namespace headrace
