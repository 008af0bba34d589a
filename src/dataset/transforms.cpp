// A split's `augment`, `standardize` and `as_graphs`.

#include "headrace/transforms.hpp"

#include "dataset/section.hpp"
#include "headrace/graphs.hpp"

namespace headrace::dataset {
namespace {

/// true, an axis, or [axis, most].
std::optional<RandomRotation> read_rotation(const Config& given) {
  if (given.kind() == Config::Kind::boolean)
    return given.as_bool() ? std::optional(RandomRotation()) : std::nullopt;
  const std::vector<Config> parts = one_or_more(given);
  if (parts.empty() || parts.size() > 2)
    given.impl().place.fail("rotate is true, an axis, or [axis, most radians]");
  const std::string axis = parts[0].as_text();
  return RandomRotation{
      recipe::located(given.impl().place, [&] { return parse_axis(axis, "rotate"); }),
      parts.size() > 1 ? std::optional(parts[1].as_real()) : std::nullopt};
}

Source read_augment(const Config& given, const Source& source) {
  Section section(given, "augment");
  AugmentOptions options;
  if (const auto rotate = section.get("rotate")) options.rotate = read_rotation(*rotate);
  if (const auto scale = section.get("scale")) options.scale = read_range(*scale);
  std::vector<std::string> mirrors;
  section.read("mirror", mirrors);
  for (const std::string& axes : mirrors) options.mirror += axes;
  section.read("translate", options.translate);
  section.read("keep", options.keep);
  section.read("pseudovectors", options.pseudovectors);
  section.finish();
  return recipe::located(section.place(), [&] { return augment(source, options); });
}

Config statistics_file(const std::filesystem::path& path) {
  return config::config_of(config::value_of(*config::read_yaml(path)), path.parent_path());
}

Source read_standardize(const Config& given, const Source& source) {
  const Config all = given.kind() == Config::Kind::text ? statistics_file(path_of(given)) : given;
  if (!all.impl().is_mapping()) {
    all.impl().place.fail(
        "standardize needs each column's mean and std, or a JSON file of them; save what the "
        "training source's statistics() gives, and use it in every split");
  }
  Statistics statistics;
  for (const Config& each : all.values()) {
    Section section(each, "a column's statistics");
    ColumnStatistics& own = statistics[all.impl().members[statistics.size()].key];
    section.allow({"mean", "std", "min", "max"});
    section.finish();
    section.read("mean", own.mean);
    section.read("std", own.std);
  }
  return recipe::located(all.impl().place, [&] { return standardize(source, statistics); });
}

Source read_as_graphs(const Config& given, const Source& source) {
  Section section(given, "as_graphs");
  PointGraphOptions options;
  if (const auto k = section.get("k")) options.k = k->as_integer();
  if (const auto radius = section.get("radius")) options.radius = radius->as_real();
  if (section.get("features")) section.read("features", options.features.emplace());
  section.read("targets", options.targets);
  section.finish();
  return recipe::located(section.place(), [&] {
    if (options.k || options.radius) return point_graphs(source, options);
    return mesh_graphs(source, {options.features, options.targets});
  });
}

}  // namespace

Source read_transforms(Source source, Section& split) {
  if (const auto given = split.get("augment")) source = read_augment(*given, source);
  if (const auto given = split.get("standardize")) source = read_standardize(*given, source);
  if (const auto given = split.get("as_graphs")) source = read_as_graphs(*given, source);
  return source;
}

}  // namespace headrace::dataset
