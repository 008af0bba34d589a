#include "recipe/dataset/inputs.hpp"

#include <cerrno>
#include <fstream>

#include <fnmatch.h>

#include "base/progress.hpp"
#include "base/text.hpp"
#include "headrace/shape_file.hpp"
#include "io/hash.hpp"
#include "pipeline/fingerprint.hpp"
#include "recipe/dataset/section.hpp"

namespace headrace::recipe {
namespace {

namespace fs = std::filesystem;

void match(const fs::path& at, std::span<const fs::path> parts, std::set<fs::path>& found) {
  std::error_code absent;
  if (parts.empty()) {
    // A broken link counts as a match, so that making its item reports it.
    const bool is_broken_link = fs::is_symlink(at, absent) && !fs::exists(at, absent);
    if (is_broken_link || fs::is_regular_file(at, absent)) found.insert(at);
    return;
  }
  if (fs::exists(at / parts[0], absent)) {  // A literal name may hold brackets.
    match(at / parts[0], parts.subspan(1), found);
    return;
  }
  const bool is_deep = parts[0] == "**";
  if (is_deep) match(at, parts.subspan(1), found);
  std::error_code error;
  const fs::directory_iterator entries(at, error);
  if (error && fs::is_directory(at, absent)) throw FileError("search", at, error.value());
  for (const fs::directory_entry& entry : entries) {
    if (::fnmatch(parts[0].c_str(), entry.path().filename().c_str(), FNM_PERIOD) != 0) continue;
    if (is_deep && entry.is_symlink(absent) && entry.is_directory(absent)) continue;  // Loops.
    match(entry, parts.subspan(is_deep ? 0 : 1), found);
  }
}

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
  std::set<fs::path> found;
  match(pattern.folder(), std::vector<fs::path>(text.begin(), text.end()), found);
  if (!found.empty()) return found;
  const fs::path whole = path_of(pattern).lexically_normal();
  std::error_code absent;
  if (fs::is_directory(whole, absent)) {
    pattern.impl().place.fail("'{}' is a folder; name its files, as in '{}'", whole.string(),
                              (text / "*.stl").string());
  }
  if (text.native().find_first_of("*?[") == std::string::npos) {
    throw FileError("read", whole, ENOENT);
  }
  pattern.impl().place.fail("no file matches '{}'", whole.string());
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

}  // namespace headrace::recipe
