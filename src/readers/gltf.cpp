#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "base/encodings.hpp"
#include "base/text.hpp"
#include "readers/formats.hpp"
#include "readers/gltf_document.hpp"

namespace headrace::readers {
namespace {

struct Transform {
  std::array<Vec3d, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3d origin{};

  Vec3d turn(const Vec3d& v) const { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }
  Vec3d apply(const Vec3d& p) const { return turn(p) + origin; }
  bool mirrors() const { return dot(axes[0], cross(axes[1], axes[2])) < 0; }
  Transform after(const Transform& inner) const {
    return {{turn(inner.axes[0]), turn(inner.axes[1]), turn(inner.axes[2])}, apply(inner.origin)};
  }
};

/// Scales, turns by the quaternion (x, y, z, w), then moves.
Transform pose(const double* translation, const double* rotation, const double* scale) {
  const Vec3d axis = to_vec3(rotation);
  const double w = rotation[3];
  const double norm = dot(axis, axis) + w * w;
  Transform transform{.origin = to_vec3(translation)};
  for (int i = 0; i < 3; ++i) {
    Vec3d& v = transform.axes[i];
    if (norm > 0) v = v + cross(axis, cross(axis, v) + v * w) * (2 / norm);
    v = v * scale[i];
  }
  return transform;
}

constexpr std::array<double, 3> no_translation{0, 0, 0};
constexpr std::array<double, 4> no_rotation{0, 0, 0, 1};
constexpr std::array<double, 3> no_scale{1, 1, 1};

template <std::size_t Size>
std::array<double, Size> numbers_or(const Json& list, std::array<double, Size> values) {
  for (std::size_t i = 0; list && i < Size; ++i) values[i] = list[i].number();
  return values;
}

Transform transform_of(const Json& node) {
  if (const Json matrix = node["matrix"]) {
    const auto m = numbers_or<16>(matrix, {});  // By columns.
    return {{to_vec3(&m[0]), to_vec3(&m[4]), to_vec3(&m[8])}, to_vec3(&m[12])};
  }
  return pose(numbers_or(node["translation"], no_translation).data(),
              numbers_or(node["rotation"], no_rotation).data(),
              numbers_or(node["scale"], no_scale).data());
}

enum Mode : std::uint8_t { triangles = 4, triangle_strip = 5, triangle_fan = 6 };

/// A mesh as the scene shows it.
struct Placement {
  Json mesh;
  /// Accessors that place copies of it, if any.
  Json instances;
  Transform transform;
  std::string_view name;
};

class Gltf {
 public:
  Gltf(Input& input, Builder& builder, const std::filesystem::path& folder)
      : builder_(builder), document_(input, folder), root_(document_.root()) {}

  void read() {
    check_features();
    find_placements();
    // A small file can ask for endless copies, so all are counted before any is made.
    for (const Placement& placement : placements_) count(placement);
    for (const Placement& placement : placements_) {
      builder_.begin_part(placement.name);
      add_copies(placement);
    }
    root_["meshes"].here();
    if (is_posed_) builder_.warn("skins and morph targets are not applied; this is the rest pose");
  }

 private:
  void check_features() const {
    const Json version = root_["asset"]["version"];
    if (!version && !root_["meshes"]) {
      root_.here().fail("the file is JSON but not glTF, as it has neither 'asset' nor 'meshes'");
    }
    if (version && !version.text().starts_with('2')) {
      version.here().fail("glTF {} is not read; export glTF 2.0", excerpt(version.text()));
    }
    const Json required = root_["extensionsRequired"];
    for (std::size_t i = 0; i < required.size(); ++i) {
      const std::string_view name = required[i].text();
      if (name == "KHR_draco_mesh_compression" || name.ends_with("_meshopt_compression")) {
        required.here().fail("{} is not read; export without mesh compression", excerpt(name));
      }
    }
  }

  void find_placements() {
    const Json nodes = root_["nodes"];
    visited_.resize(nodes.size());
    if (const Json scenes = root_["scenes"]; scenes.size() > 0) {
      const Json roots = scenes[root_["scene"].count_or(0)]["nodes"];
      for (std::size_t i = 0; i < roots.size(); ++i) visit(roots[i].count(), {}, "", 0);
      return;
    }
    // A library of parts has no scene, and perhaps no nodes.
    std::vector<bool> is_child(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Json children = nodes[i]["children"];
      for (std::size_t k = 0; k < children.size(); ++k) {
        if (children[k].count() < nodes.size()) is_child[children[k].count()] = true;
      }
    }
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (!is_child[i]) visit(i, {}, "", 0);
    }
    const Json meshes = root_["meshes"];
    for (std::size_t i = 0; nodes.size() == 0 && i < meshes.size(); ++i) {
      placements_.push_back({meshes[i], instances_of(meshes[i]), {}, meshes[i]["name"].text()});
    }
  }

  static Json instances_of(const Json& node) {
    return node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
  }

  void visit(std::size_t index, const Transform& outer, std::string_view outer_name, int depth) {
    const Json node = root_["nodes"][index];
    if (visited_[index]) node.here().fail("this node has two parents, or is its own ancestor");
    if (depth == mesh::limits::nesting) {
      node.here().fail("nodes are nested deeper than the limit of {} levels",
                       mesh::limits::nesting);
    }
    visited_[index] = true;
    const Transform transform = outer.after(transform_of(node));
    const std::string_view name = node["name"].text();
    if (node["mesh"]) {
      const Json mesh = document_.item("meshes", node["mesh"]);
      const std::string_view fallback = mesh["name"] ? mesh["name"].text() : outer_name;
      placements_.push_back({mesh, instances_of(node), transform, name.empty() ? fallback : name});
      const Json weights = node["weights"] ? node["weights"] : mesh["weights"];
      for (std::size_t i = 0; !is_posed_ && i < std::min<std::size_t>(weights.size(), 256); ++i) {
        is_posed_ = weights[i].number() != 0;
      }
      if (node["skin"]) is_posed_ = true;
    }
    const Json children = node["children"];
    for (std::size_t i = 0; i < children.size(); ++i) {
      visit(children[i].count(), transform, name.empty() ? outer_name : name, depth + 1);
    }
  }

  Json accessor(const Json& index) const { return document_.item("accessors", index); }

  static bool is_surface(const Json& primitive) {
    const std::uint64_t mode = primitive["mode"].count_or(triangles);
    return mode >= triangles && mode <= triangle_fan && primitive["attributes"]["POSITION"];
  }

  double length_of(const Json& index) {
    stored_bytes_ = document_.stored_bytes(accessor(index));
    return static_cast<double>(accessor(index)["count"].count());
  }

  void count(const Placement& placement) {
    double copies = 1;
    for (const char* key : {"TRANSLATION", "ROTATION", "SCALE"}) {
      if (const Json index = placement.instances[key]) copies = std::max(copies, length_of(index));
    }
    constexpr double cost_of_primitive = 256;
    const Json primitives = placement.mesh["primitives"];
    double bytes = cost_of_primitive * static_cast<double>(primitives.size() + 1);
    std::set<std::uint64_t> points;
    for (std::size_t i = 0; i < primitives.size(); ++i) {
      if (!is_surface(primitives[i])) continue;
      const Json position = primitives[i]["attributes"]["POSITION"];
      const Json indices = primitives[i]["indices"];
      if (points.insert(position.count()).second) bytes += 12 * length_of(position);
      bytes += 4 * length_of(indices ? indices : position);
    }
    placed_bytes_ += copies * bytes;
    if (placed_bytes_ > static_cast<double>(most_expanded(stored_bytes_))) {
      placement.mesh.here().fail(
          "the scene holds more than the limit of {} times the file's size, so it is damaged or a "
          "bomb; if it is neither, export it with its instances made real",
          most_expansion);
    }
  }

  void add_copies(const Placement& placement) {
    std::size_t copies = 0;
    const auto column = [&](const char* key, std::size_t width) {
      const Json index = placement.instances[key];
      auto values = index ? document_.values(accessor(index), width) : std::vector<double>();
      copies = std::max(copies, values.size() / width);
      return values;
    };
    const auto translations = column("TRANSLATION", 3);
    const auto rotations = column("ROTATION", 4);
    const auto scales = column("SCALE", 3);
    if (copies == 0) add_mesh(placement.mesh, placement.transform);
    for (std::size_t i = 0; i < copies; ++i) {
      const auto row = [i](const std::vector<double>& values, const auto& absent) {
        return i * absent.size() < values.size() ? &values[i * absent.size()] : absent.data();
      };
      const Transform copy = pose(row(translations, no_translation), row(rotations, no_rotation),
                                  row(scales, no_scale));
      add_mesh(placement.mesh, placement.transform.after(copy));
    }
  }

  void add_mesh(const Json& mesh, const Transform& transform) {
    // Primitives may share their points. These are the first vertex and the count of each set.
    std::map<std::uint64_t, std::pair<std::size_t, std::size_t>> added;
    const Json primitives = mesh["primitives"];
    for (std::size_t i = 0; i < primitives.size(); ++i) {
      report_progress("reading", 1);
      const Json primitive = primitives[i];
      if (!is_surface(primitive)) continue;
      const Json position = primitive["attributes"]["POSITION"];
      const auto [entry, is_new] = added.try_emplace(position.count(), builder_.vertex_count(), 0);
      auto& [first, size] = entry->second;
      if (is_new) size = add_points(accessor(position), transform);
      add_faces(primitive, first, size, transform.mirrors());
    }
  }

  std::size_t add_points(const Json& points, const Transform& transform) {
    points.here();
    builder_.expect(builder_.vertex_count() + points["count"].count(), 0);
    const std::vector<double> values = document_.values(points, 3);
    points.here();
    for (std::size_t i = 0; i < values.size(); i += 3) {
      const Vec3d p = transform.apply(to_vec3(&values[i]));
      builder_.add_vertex({p.x, p.y, p.z});
    }
    return values.size() / 3;
  }

  void add_faces(const Json& primitive, std::size_t first, std::size_t size, bool mirrored) {
    std::vector<Index> corners;
    if (const Json indices = primitive["indices"]) {
      const std::vector<double> values = document_.values(accessor(indices), 1);
      indices.here();
      for (const double value : values) {
        mesh::append<Index>(corners, first + builder_.checked_index(whole(value), size));
      }
    } else {
      corners.resize(size);
      std::iota(corners.begin(), corners.end(), static_cast<Index>(first));
    }
    const std::uint64_t mode = primitive["mode"].count_or(triangles);
    if (mode == triangles && corners.size() % 3 != 0) {
      primitive.here().fail("{} corners do not make whole triangles", corners.size());
    }
    for (std::size_t i = 2; i < corners.size(); i += mode == triangles ? 3 : 1) {
      Face face{corners[mode == triangles ? i - 2 : 0], corners[i - 1], corners[i]};
      if (mode == triangle_strip) face = strip_triangle(corners, i);
      if (mode == triangle_strip && mesh::repeats_a_vertex(face)) {
        builder_.continue_from(builder_.next_number() + 1);
      } else {
        builder_.add_triangle(mirrored ? mesh::reversed(face) : face);
      }
    }
  }

  Builder& builder_;
  gltf::Document document_;
  Json root_;
  std::vector<bool> visited_;
  std::vector<Placement> placements_;
  std::uint64_t stored_bytes_ = 0;
  double placed_bytes_ = 0;
  bool is_posed_ = false;
};

}  // namespace

void read_gltf(Input& input, Builder& builder, const std::filesystem::path& folder) {
  Gltf(input, builder, folder).read();
}

}  // namespace headrace::readers
