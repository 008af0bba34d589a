#include "dataset/inputs.hpp"

#include <fstream>

#include "base/progress.hpp"
#include "base/text.hpp"
#include "dataset/section.hpp"
#include "headrace/dataset.hpp"
#include "headrace/shape_file.hpp"
#include "io/glob.hpp"
#include "io/hash.hpp"
#include "pipeline/fingerprint.hpp"
#include "recipe/values.hpp"

namespace headrace::dataset {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t end_bytes = 64 << 10;

/// The 16-digit hash of an older inputs.tsv. It covers only the size and both ends of a file.
std::uint64_t hash_of_ends(const fs::path& path) {
  std::error_code unreadable;
  const std::uintmax_t size = fs::file_size(path, unreadable);
  if (unreadable) return 0;
  pipeline::Fingerprint print(size);
  std::ifstream file(path, std::ios::binary);
  std::string bytes(std::min(size, end_bytes), '\0');
  for (const std::uintmax_t start : {std::uintmax_t{0}, size - bytes.size()}) {
    file.seekg(static_cast<std::streamoff>(start)).read(bytes.data(), std::ssize(bytes));
    print.add(bytes);
  }
  return print.bits();
}

}  // namespace

std::set<fs::path> files_matching(const Config& pattern) {
  const fs::path text = pattern.as_text();
  return recipe::located(pattern.impl().place,
                         [&] { return io::files_matching(pattern.folder(), text, "*.stl"); });
}

InputList::InputList(const Config& data) {
  Section section(data, "data");
  for (const std::string_view name : split_names) {
    if (const auto split = section.get(name)) add(*split);
  }
  std::vector<fs::path> files;
  for (const Input& input : inputs_) {
    if (input.hash.empty()) files.push_back(input.path);
  }
  const auto hashes = io::hash_files(files);
  for (Input& input : inputs_) {
    // A file that cannot be read is reported when its item is made.
    if (input.hash.empty()) input.hash = hashes.at(input.path).value_or("unreadable");
  }
}

/// Inline shapes and graphs are left out, since their sources' fingerprints cover the contents.
void InputList::add(const Config& dataset) {
  Section section(dataset, "a dataset");
  if (const auto sources = section.get("sources")) {
    for (const Config& each : sources->values()) add(each);
  }
  if (const auto folder = section.get("folder")) {
    inputs_.push_back({path_of(*folder), printable(folder->as_text()),
                       fmt::format("{:032x}", read_folder(*folder).impl().contents())});
  }
  if (section.get("results")) {
    inputs_.push_back(
        {"", "results", fmt::format("{:032x}", source_from_config(dataset).impl().contents())});
  }
  const std::optional<Config> shapes = section.get("shapes");
  for (const Config& each : shapes ? one_or_more(*shapes) : std::vector<Config>()) {
    if (each.impl().is_mapping()) continue;
    const bool is_relative = fs::path(each.as_text()).is_relative();
    for (const fs::path& match : files_matching(each)) {
      report_progress("listing", 0);
      for (const fs::path& file : input_files(match)) {
        const fs::path name = is_relative ? file.lexically_relative(each.folder()) : file;
        inputs_.push_back({file, printable(name.string())});
      }
    }
  }
}

std::string InputList::text() const {
  std::string text;
  for (const Input& input : inputs_) text += fmt::format("{}\t{}\n", input.hash, input.name);
  return text;
}

std::optional<InputList::Change> InputList::change_since(
    const std::vector<std::string>& lines) const {
  const bool has_only_ends = !lines.empty() && lines.front().find('\t') == 16;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const Input& input = inputs_[i];
    const std::string hash =
        has_only_ends ? fmt::format("{:016x}", hash_of_ends(input.path)) : input.hash;
    if (i == lines.size() || lines[i] != hash + '\t' + input.name) return Change{input.name};
  }
  if (lines.size() > inputs_.size()) {
    return Change{lines[inputs_.size()].substr(lines[inputs_.size()].find('\t') + 1)};
  }
  for (const Input& input : inputs_) {
    std::error_code unreadable;
    if (has_only_ends && fs::file_size(input.path, unreadable) > 2 * end_bytes && !unreadable) {
      return Change{input.name, false};
    }
  }
  return std::nullopt;
}

}  // namespace headrace::dataset
