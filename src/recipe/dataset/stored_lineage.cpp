#include "recipe/dataset/stored_lineage.hpp"

#include <algorithm>
#include <memory>

#include "base/fail.hpp"
#include "config/value.hpp"
#include "io/npz.hpp"
#include "pipeline/fingerprint.hpp"
#include "recipe/dataset/output_folder.hpp"

namespace headrace::recipe {
namespace {

bool has_value(const config::Node& mapping, std::string_view key) {
  const config::Node* value = mapping.find(key);
  return value != nullptr && !value->is_null();
}

/// Whether the dataset may have copies that its own `repeat` does not account for.
bool hides_copies(const config::Node& dataset) {
  if (has_value(dataset, "folder")) return true;
  return has_value(dataset, "sources") &&
         std::ranges::any_of(dataset.find("sources")->entries, [](const config::Entry& side) {
           return has_value(*side.value, "repeat") || hides_copies(*side.value);
         });
}

/// Works out the copies from the stored config, for a manifest that does not list them.
pipeline::Copies copies_by_config(const std::filesystem::path& folder,
                                  const Manifest::SplitInfo& part) {
  const config::NodePtr root = config::read_yaml(folder / OutputFolder::config_file);
  const config::Node& dataset = root->at("data", "a config").at(part.name, "data");
  if (hides_copies(dataset)) {
    fail(
        "'{}' does not record which of its items are copies, and those must stay in one part; "
        "split in the config, and write each part",
        (folder / part.name).string());
  }
  if (!has_value(dataset, "repeat")) return {part.items};
  const std::int64_t times = config::parse_integer(dataset.find("repeat")->text).value_or(1);
  return {std::max<std::int64_t>(1, part.items / std::max<std::int64_t>(1, times))};
}

}  // namespace

Lineage stored_lineage(const std::filesystem::path& folder, const Manifest::SplitInfo& part,
                       std::span<const std::filesystem::path> files, std::span<const Address> rows,
                       std::uint64_t family) {
  // A pack's origins are its graphs. Any other item's origin is the group of copies that it is in.
  std::vector<std::string> id_columns = io::NpzReader(files.front()).names();
  std::erase_if(id_columns, [](const std::string& name) { return !name.ends_with("graph_ids"); });
  std::optional<pipeline::Copies> copies = part.copies;
  if (!copies && id_columns.empty()) copies = copies_by_config(folder, part);
  if (copies) id_columns = {"index"};

  const auto origins = std::make_shared<std::vector<std::vector<std::uint64_t>>>(rows.size());
  for (const std::string& name : id_columns) {
    const Key key(pipeline::Fingerprint(family, name).bits());
    std::optional<Array> ids;
    for (std::size_t item = 0; item < rows.size(); ++item) {
      const auto [file, row] = rows[item];
      if (item == 0 || rows[item - 1].first != file) ids = io::NpzReader(files[file]).read(name);
      if (row >= ids->shape()[0]) fail("'{}' is damaged", files[file].string());
      const std::size_t width = ids->size() / ids->shape()[0];
      for (const std::int64_t id : ids->values<std::int64_t>().subspan(row * width, width)) {
        if (id >= 0)
          (*origins)[item].push_back(key.child(copies ? copies->group_of(id) : id).bits());
      }
    }
  }
  return {.period = std::ssize(rows),
          .families = {family},
          .add_origins = [origins](std::int64_t index, std::vector<std::uint64_t>& all) {
            all.insert(all.end(), (*origins)[index].begin(), (*origins)[index].end());
          }};
}

}  // namespace headrace::recipe
