#include "dataset/manifest.hpp"

#include "base/json.hpp"
#include "config/value.hpp"
#include "headrace/runtime.hpp"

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

}  // namespace

std::string Manifest::to_json() const {
  OrderedJson root{
      {"version", version}, {"headrace", headrace::version()}, {"fingerprint", fingerprint},
      {"formats", formats}, {"splits", OrderedJson::object()}, {"copies", OrderedJson::object()}};
  for (const SplitInfo& part : splits) {
    root["splits"][part.name] = {
        {"items", part.items}, {"batches", part.batches}, {"joined_graphs", part.joined_graphs}};
    if (!part.part_names.empty()) root["splits"][part.name]["parts"] = part.part_names;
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
  Manifest manifest{root->at("fingerprint", "a manifest").as_text("fingerprint"),
                    texts_in(&root->at("formats", "a manifest"), "formats")};
  for (const config::Entry& entry : root->at("splits", "a manifest").as_mapping("splits")) {
    const config::Node& part = *entry.value;
    manifest.splits.push_back({entry.key, count_at(part, "items"), count_at(part, "batches"),
                               part.at("joined_graphs", "a split").as_bool("joined_graphs"),
                               read_copies(*root, entry.key),
                               texts_in(part.find("parts"), "parts")});
  }
  return manifest;
}

std::string batch_stem(std::int64_t number) { return fmt::format("{:06}", number); }

}  // namespace headrace::dataset
