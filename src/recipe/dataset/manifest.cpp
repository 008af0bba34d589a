#include "recipe/dataset/manifest.hpp"

#include <fmt/ranges.h>

#include "config/value.hpp"
#include "headrace/runtime.hpp"

namespace headrace::recipe {
namespace {

std::int64_t count_at(const config::Node& mapping, std::string_view key) {
  const config::Node& node = mapping.at(key, "a manifest");
  const std::int64_t count = config::parse_integer(node.as_text(key)).value_or(-1);
  if (count < 0) node.refuse(key, "a count");
  return count;
}

}  // namespace

std::string Manifest::to_json() const {
  std::vector<std::string> parts;
  parts.reserve(splits.size());
  for (const Part& part : splits) {
    parts.push_back(fmt::format(R"(    "{}": {{"items": {}, "batches": {}, "joined_graphs": {}}})",
                                part.name, part.items, part.batches, part.joined_graphs));
  }
  return fmt::format(R"({{
  "version": {},
  "headrace": "{}",
  "fingerprint": "{}",
  "formats": ["{}"],
  "splits": {{
{}
  }}
}}
)",
                     version, headrace::version(), fingerprint, fmt::join(formats, "\", \""),
                     fmt::join(parts, ",\n"));
}

Manifest Manifest::read(const std::filesystem::path& folder) {
  const config::NodePtr root = config::read_yaml(folder / file_name);
  if (const std::int64_t found = count_at(*root, "version"); found != version) {
    root->place.fail("the dataset has version {}, and this release reads {}; upgrade headrace",
                     found, version);
  }
  Manifest manifest{root->at("fingerprint", "a manifest").as_text("fingerprint"), {}};
  for (const config::NodePtr& format : root->at("formats", "a manifest").as_list("formats")) {
    manifest.formats.push_back(format->as_text("a format"));
  }
  for (const config::Entry& entry : root->at("splits", "a manifest").as_mapping("splits")) {
    const config::Node& part = *entry.value;
    manifest.splits.push_back({entry.key, count_at(part, "items"), count_at(part, "batches"),
                               part.at("joined_graphs", "a split").as_bool("joined_graphs")});
  }
  return manifest;
}

std::string batch_stem(std::int64_t number) { return fmt::format("{:06}", number); }

}  // namespace headrace::recipe
