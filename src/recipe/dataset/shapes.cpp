// A split's `shapes`, and what to sample from them.

#include <algorithm>
#include <set>

#include <fnmatch.h>

#include "headrace/geometry_source.hpp"
#include "recipe/dataset/section.hpp"
#include "recipe/shape.hpp"
#include "recipe/values.hpp"

namespace headrace::recipe {
namespace {

namespace fs = std::filesystem;

void match(const fs::path& at, std::span<const fs::path> parts, std::set<fs::path>& found) {
  std::error_code absent;
  if (parts.empty()) {
    if (fs::is_regular_file(at, absent)) found.insert(at);
  } else if (fs::exists(at / parts[0], absent)) {
    match(at / parts[0], parts.subspan(1), found);
  } else {
    const bool is_deep = parts[0] == "**";
    if (is_deep) match(at, parts.subspan(1), found);
    for (const fs::directory_entry& entry : fs::directory_iterator(at, absent)) {
      if (::fnmatch(parts[0].c_str(), entry.path().filename().c_str(), FNM_PERIOD) != 0) continue;
      if (!is_deep || !entry.is_symlink(absent))
        match(entry, parts.subspan(is_deep ? 0 : 1), found);
    }
  }
}

/// Sorted, so that every rank numbers them alike.
std::set<fs::path> files_matching(const Config& value) {
  const fs::path pattern = value.as_text();
  const std::vector<fs::path> parts(pattern.begin(), pattern.end());
  std::set<fs::path> found;
  match(value.folder(), parts, found);
  if (found.empty()) value.impl().place.fail("no file matches '{}'", path_of(value).string());
  return found;
}

void read_bounds(const Config& given, GeometryOptions& options) {
  Section bounds(given, "bounds");
  constexpr std::array<std::string_view, 3> axes{"x", "y", "z"};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::optional<Config> range = bounds.get(axes[axis]);
    if (!range) continue;
    if (range->impl().items.size() != 2) range->impl().place.fail("a range is [low, high]");
    options.bounds[axis] = {(*range)["0"].as_real(), (*range)["1"].as_real()};
  }
  bounds.finish();
}

template <class Value, class Parse>
void read_word(Section& split, std::string_view key, Value& value, const Parse& parse) {
  const std::optional<Config> given = split.get(key);
  if (!given) return;
  const std::string word = given->as_text();
  value = located(given->impl().place, [&] { return parse(word); });
}

}  // namespace

Source read_shapes(const Config& shapes, Section& split) {
  GeometryOptions options;
  split.read("num_points", options.num_points);
  read_word(split, "sample_type", options.sample_type, parse_sample_type);
  read_word(split, "sequence", options.sequence, parse_sequence);
  read_word(split, "dtype", options.dtype, parse_dtype);
  read_word(split, "criteria", options.criteria, [](auto& text) { return Expr::parse(text); });
  split.read("requested_vars", options.requested_vars);
  split.read("part", options.parts);
  split.read("flip_interior", options.flip_interior);
  split.read("airtight", options.airtight);
  split.read("repair", options.mesh.repair);
  if (const auto sigma = split.get("sigma")) options.sigma = sigma->as_real();
  if (const auto bounds = split.get("bounds")) read_bounds(*bounds, options);
  split.finish();

  std::vector<ShapeOrPath> inputs;
  for (const Config& each : one_or_more(shapes)) {
    if (each.impl().is_mapping()) {
      inputs.emplace_back(
          shape_from(*config::node_of(each.impl()), each.folder(), options.mesh).shape);
    } else {
      for (const fs::path& file : files_matching(each)) inputs.emplace_back(file);
    }
  }
  return located(shapes.impl().place, [&] { return geometry_source(inputs, options); });
}

}  // namespace headrace::recipe
