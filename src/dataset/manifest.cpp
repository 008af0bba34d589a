#include "dataset/manifest.hpp"

#include "base/json.hpp"
#include "config/value.hpp"

namespace headrace::dataset {
namespace {

std::int64_t count_in(const config::Node& node, std::string_view name) {
  const std::int64_t count = config::parse_integer(node.as_text(name)).value_or(-1);
  if (count < 0) node.refuse(name, "a count");
  return count;
}

std::int64_t count_at(const config::Node& mapping, std::string_view key) {
  return count_in(mapping.at(key, "a manifest"), key);
}

std::vector<std::string> texts_in(const config::Node* list, std::string_view name) {
  if (list == nullptr) return {};
  std::vector<std::string> texts;
  for (const config::NodePtr& item : list->as_list(name)) texts.push_back(item->as_text(name));
  return texts;
}

std::optional<pipeline::Copies> read_copies(const config::Node& root, std::string_view split) {
  const config::Node* all = root.find("copies");
  const config::Node* own = all == nullptr ? nullptr : all->find(split);
  if (own == nullptr) return std::nullopt;
  pipeline::Copies copies{count_at(*own, "period")};
  for (const config::NodePtr& group : own->at("groups", "copies").as_list("groups")) {
    copies.groups.push_back(count_in(*group, "a group"));
  }
  if (copies.period == 0 ||
      (!copies.groups.empty() && std::ssize(copies.groups) != copies.period)) {
    own->place.fail("the manifest is damaged: these groups do not make up their period");
  }
  return copies;
}

OrderedJson json_of(const pipeline::Description& description) {
  OrderedJson sets = OrderedJson::array();
  for (const pipeline::PointSet& each : description.point_sets) {
    sets.push_back({{"prefix", each.prefix},
                    {"dims", each.dims},
                    {"area_dims", each.measure_dims},
                    {"is_grid", each.is_grid},
                    {"is_result", each.is_result}});
  }
  return {{"points", sets}, {"standardized", description.standardized}};
}

pipeline::Description read_description(const config::Node& root, std::string_view split) {
  const config::Node* all = root.find("columns");
  const config::Node* own = all == nullptr ? nullptr : all->find(split);
  if (own == nullptr) return {};
  pipeline::Description description;
  for (const config::NodePtr& each : own->at("points", "columns").as_list("points")) {
    const auto dims_at = [&](std::string_view key) {
      if (count_at(*each, key) > 3) each->refuse(key, "at most 3");
      return static_cast<int>(count_at(*each, key));
    };
    const auto flag_at = [&](std::string_view key) { return each->at(key, "points").as_bool(key); };
    description.point_sets.push_back({each->at("prefix", "points").as_text("prefix"),
                                      dims_at("dims"), dims_at("area_dims"), flag_at("is_grid"),
                                      flag_at("is_result")});
  }
  for (const config::Entry& each : own->at("standardized", "columns").as_mapping("standardized"))
    description.standardized[each.key] = count_in(*each.value, each.key);
  return description;
}

}  // namespace

std::string Manifest::to_json() const {
  OrderedJson root{{"version", version},
                   {"headrace", release},
                   {"fingerprint", fingerprint},
                   {"formats", formats},
                   {"splits", OrderedJson::object()},
                   {"copies", OrderedJson::object()}};
  for (const SplitInfo& part : splits) {
    root["splits"][part.name] = {
        {"items", part.items}, {"batches", part.batches}, {"joined_graphs", part.joined_graphs}};
    if (!part.part_names.empty()) root["splits"][part.name]["parts"] = part.part_names;
    root["columns"][part.name] = json_of(part.description);
    if (!part.copies) continue;
    root["copies"][part.name] = {{"period", part.copies->period}, {"groups", part.copies->groups}};
  }
  return json_line(root) + '\n';
}

Manifest Manifest::read(const std::filesystem::path& folder) {
  const config::NodePtr root = config::read_yaml(folder / file_name);
  if (const std::int64_t found = count_at(*root, "version"); found != version) {
    root->place.fail("the dataset has version {}, and this release reads {}; upgrade headrace",
                     found, version);
  }
  Manifest manifest{root->at("headrace", "a manifest").as_text("headrace"),
                    root->at("fingerprint", "a manifest").as_text("fingerprint"),
                    texts_in(&root->at("formats", "a manifest"), "formats")};
  for (const config::Entry& entry : root->at("splits", "a manifest").as_mapping("splits")) {
    const config::Node& part = *entry.value;
    manifest.splits.push_back({entry.key, count_at(part, "items"), count_at(part, "batches"),
                               part.at("joined_graphs", "a split").as_bool("joined_graphs"),
                               read_copies(*root, entry.key), texts_in(part.find("parts"), "parts"),
                               read_description(*root, entry.key)});
    if (manifest.splits.back().batches == 0) {
      part.place.fail("the manifest is damaged: the split '{}' has no batch", entry.key);
    }
  }
  return manifest;
}

std::string batch_stem(std::int64_t number) { return fmt::format("{:06}", number); }

}  // namespace headrace::dataset
