// A split's `results`, and which rows to draw from them.

#include "headrace/results.hpp"

#include "dataset/section.hpp"
#include "recipe/shape.hpp"

namespace headrace::dataset {
namespace {

/// A list of names, or a mapping from new names to the file's.
std::vector<FieldChoice> read_choices(const Config& given) {
  std::vector<FieldChoice> choices;
  const bool renames = given.impl().is_mapping();
  for (const Config& each : renames ? given.values() : one_or_more(given)) {
    choices.push_back(
        {renames ? given.impl().members[choices.size()].key : each.as_text(), each.as_text()});
  }
  return choices;
}

}  // namespace

Source read_results(const Config& results, Section& split) {
  ResultSourceOptions options;
  const std::optional<Config> count = split.get("num_points");
  options.num_points = count ? std::optional(whole_number(*count, 1)) : std::nullopt;
  if (const auto fields = split.get("fields")) options.fields = read_choices(*fields);
  if (const auto block = split.get("block")) options.block = block->as_text();
  if (const auto bounds = split.get("bounds")) read_bounds(*bounds, options.bounds);
  split.read("weighted", options.weighted);
  read_word(split, "at", options.at, parse_at);
  read_word(split, "dtype", options.dtype, parse_dtype);
  if (const auto body = split.get("distance_to"); body && body->impl().is_mapping()) {
    options.distance_to =
        recipe::shape_from(*config::node_of(body->impl()), body->folder(), {}).shape;
  } else if (body) {
    options.distance_to = std::filesystem::path(body->as_text());
  }
  split.finish();
  std::vector<std::filesystem::path> paths;
  for (const Config& each : one_or_more(results)) paths.push_back(path_of(each));
  return recipe::located(results.impl().place, [&] { return result_source(paths, options); });
}

}  // namespace headrace::dataset
