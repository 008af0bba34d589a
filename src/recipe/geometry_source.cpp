#include "headrace/geometry_source.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "headrace/shape_file.hpp"
#include "io/hash.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/stack.hpp"
#include "recipe/item_sampler.hpp"
#include "recipe/shape_cache.hpp"

namespace headrace {
namespace {

namespace fs = std::filesystem;
using pipeline::Fingerprint;

std::uint64_t fingerprint_of(const Parameterization& parameters) {
  Fingerprint print;
  for (const Parameterization::Group& group : parameters.groups()) {
    print.add_each(group.names);
    print.add_each(*group.values);
    print.add(group.is_range);
  }
  if (const auto& order = parameters.order())
    print.add(Fingerprint(order->key, order->descending).bits());
  return print.bits();
}

/// Of those that decide the points. A function counts only as being there.
Fingerprint fingerprint_of(const GeometryOptions& options) {
  Fingerprint print("geometry", options.num_points, options.sample_type, options.sequence,
                    name_of(options.dtype), options.criteria ? options.criteria->text() : "",
                    options.filter != nullptr, options.sampler != nullptr, options.flip_interior,
                    options.sigma.value_or(0), options.mesh.repair, options.airtight,
                    fingerprint_of(options.parameterization.value_or(Parameterization())));
  print.add_each(options.requested_vars);
  print.add_each(options.parts);
  for (const auto& ends : options.bounds) print.add_each(ends.value_or(std::array{0.0, 0.0}));
  return print;
}

/// The length of the folder's name that all the paths start with.
std::size_t shared_folder_length(const std::vector<ShapeOrPath>& inputs) {
  std::optional<std::string_view> shared;
  for (const ShapeOrPath& input : inputs) {
    if (const auto* path = std::get_if<fs::path>(&input)) {
      const std::string_view name = path->native();
      const std::string_view before = shared.value_or(name);
      shared = name.substr(0, std::ranges::mismatch(name, before).in1 - name.begin());
    }
  }
  return shared ? shared->rfind('/') + 1 : 0;
}

/// Hashes shapes, and each tree only once, since many may differ in their parameters alone.
class ShapeHasher {
 public:
  void add(const Shape& shape, Fingerprint& print) {
    const auto [tree, is_new] = trees_.try_emplace(shape.node().get());
    if (is_new) tree->second = Fingerprint(shape.with_parameters({}).serialize()).bits();
    print.add(tree->second);
    print.add(fingerprint_of(shape.parameterization()));
  }

 private:
  std::unordered_map<const void*, std::uint64_t> trees_;
};

class Geometries final : public Source::Impl {
 public:
  Geometries(std::vector<ShapeOrPath> inputs, GeometryOptions options)
      : Impl({.size = std::ssize(inputs),
              .gathers = options.backend.is_cuda && !options.sampler,
              .on_calling_thread = options.sampler != nullptr}),
        inputs_(std::move(inputs)),
        options_(std::move(options)),
        cache_(options_.cache_bytes, options_.mesh, options_.airtight) {
    recipe::check_options(options_);
    if (traits().gathers) device_ = &cuda::device_for(options_.backend);
    for (ShapeOrPath& input : inputs_) {
      if (auto* shape = std::get_if<Shape>(&input)) {
        *shape = fitted(*shape);
      } else {
        admit(std::get<fs::path>(input));
      }
    }
  }

  Batch fetch(const Item& item) const override {
    if (device_ != nullptr) return pipeline::only_row(gather({&item, 1}));
    return recipe::sample_item(shape_of(item), options_, item);
  }

  Batch gather(std::span<const Item> items) const override {
    if (device_ == nullptr) return Impl::gather(items);
    std::vector<Shape> shapes;
    shapes.reserve(items.size());
    for (const Item& item : items) shapes.push_back(shape_of(item));
    return recipe::sample_items(*device_, shapes, options_, items);
  }

  std::string name_of(std::int64_t index) const override {
    const auto* path = std::get_if<fs::path>(&inputs_[index]);
    return path != nullptr ? path->string() : "";
  }

  /// Files count by their names below the folder that they share, so that it may move.
  std::uint64_t fingerprint() const override {
    Fingerprint print = fingerprint_of(options_);
    const std::size_t folder = shared_folder_length(inputs_);
    ShapeHasher shapes;
    for (const ShapeOrPath& input : inputs_) {
      if (const auto* shape = std::get_if<Shape>(&input)) {
        shapes.add(*shape, print);
      } else {
        print.add(std::string_view(std::get<fs::path>(input).native()).substr(folder));
      }
    }
    return print.bits();
  }

  std::uint64_t contents() const override {
    std::vector<const fs::path*> paths;
    for (const ShapeOrPath& input : inputs_) {
      if (const auto* path = std::get_if<fs::path>(&input)) paths.push_back(path);
    }
    std::vector<std::vector<fs::path>> files_of(paths.size());
    parallel_for("listing", paths.size(),
                 [&](std::size_t i) { files_of[i] = input_files(*paths[i]); });
    std::vector<fs::path> files;
    for (const auto& own : files_of) files.insert(files.end(), own.begin(), own.end());
    const auto hashes = io::hash_files(files);
    Fingerprint all;
    for (const auto& own : files_of) {
      Fingerprint print;
      for (const fs::path& file : own) print.add(hashes.at(file).value_or(""));
      all.add(print.bits());
    }
    return paths.empty() ? 0 : all.bits();
  }

  /// A shape is the same origin in every source, whatever is sampled from it.
  Lineage lineage() const override {
    const auto add_origins = [this, shapes = std::make_shared<ShapeHasher>()](
                                 std::int64_t index, std::vector<std::uint64_t>& origins) {
      Fingerprint print;
      if (const auto* path = std::get_if<fs::path>(&inputs_[index])) {
        std::error_code unresolved;
        const fs::path real = fs::canonical(*path, unresolved);
        print.add((unresolved ? path->lexically_normal() : real).native());
      } else {
        shapes->add(std::get<Shape>(inputs_[index]), print);
      }
      origins.push_back(print.bits());
    };
    return {.period = traits().size,
            .families = {Fingerprint("shapes").bits()},
            .add_origins = add_origins};
  }

 private:
  Shape shape_of(const Item& item) const {
    const ShapeOrPath& input = inputs_[item.index];
    if (const auto* shape = std::get_if<Shape>(&input)) return *shape;
    recipe::LoadedShape loaded = cache_.get(std::get<fs::path>(input));
    for (std::string& warning : loaded.warnings) warn(std::move(warning));
    return fitted(loaded.shape);
  }

  Shape fitted(const Shape& own) const {
    Shape shape = options_.parameterization ? own.with_parameters(*options_.parameterization) : own;
    recipe::check_fit(options_, shape.dims(), shape.parameterization());
    return shape;
  }

  /// Checks what can be checked without reading the file.
  void admit(fs::path& path) const {
    if (path.empty()) fail("a path is empty; give the name of a mesh or of a shape in YAML");
    path = fs::absolute(path);  // The working directory may change before it is read.
    if (!is_shape_file(path)) {
      recipe::check_fit(options_, 3, options_.parameterization.value_or(Parameterization()));
    } else if (!options_.airtight) {
      fail("airtight is for mesh files; '{}' must say it of its own meshes", path.string());
    }
  }

  std::vector<ShapeOrPath> inputs_;
  GeometryOptions options_;
  recipe::ShapeCache cache_;
  /// Set if the library samples on a GPU.
  cuda::Device* device_ = nullptr;
};

}  // namespace

Source geometry_source(std::vector<ShapeOrPath> shapes, GeometryOptions options) {
  if (shapes.empty()) fail("there are no shapes; give at least one shape or path");
  const auto is_shape = [](const auto& input) { return std::holds_alternative<Shape>(input); };
  if ((!options.airtight || !options.mesh.repair) && std::ranges::all_of(shapes, is_shape)) {
    fail("airtight and repair are for paths; these shapes are already made");
  }
  return Source(std::make_shared<Geometries>(std::move(shapes), std::move(options)));
}

}  // namespace headrace
