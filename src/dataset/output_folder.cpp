#include "dataset/output_folder.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "headrace/runtime.hpp"
#include "io/atomic_file.hpp"

namespace headrace::dataset {
namespace {

namespace fs = std::filesystem;

/// Throws FileError, where std::filesystem::exists would throw an error of its own.
bool is_present(const fs::path& path) {
  std::error_code error;
  const bool found = fs::exists(path, error);
  if (error) throw FileError("read", path, error.value());
  return found;
}

void write_once(const fs::path& path, std::string_view text) {
  if (is_present(path)) return;
  io::AtomicFile file(path);
  file.write(text);
  file.commit_if_absent();
}

std::vector<std::string> lines_of(std::unique_ptr<Stream> stream) {
  Input input(std::move(stream), "a dataset's record");
  std::vector<std::string> lines;
  for (std::string_view line; input.next_line(line);) lines.emplace_back(line);
  return lines;
}

std::string shown(const std::string& line) {
  return excerpt(line.substr(std::min(line.find_first_not_of(' '), line.size())));
}

}  // namespace

std::string release_of(const fs::path& folder) {
  return is_present(folder / Manifest::file_name) ? Manifest::read(folder).release
                                                  : std::string(version());
}

void OutputFolder::check() const {
  // Another rank may be writing now. It writes the manifest first, so look for the manifest last.
  bool is_used = is_present(path / config_file) || is_present(path / inputs_file);
  for (const Manifest::SplitInfo& part : manifest.splits) {
    std::error_code unreadable;
    is_used |= is_present(path / part.name) && !fs::is_empty(path / part.name, unreadable);
  }
  if (!is_present(path / Manifest::file_name)) {
    if (!is_used) return;
    fail("'{}' has files in the way, and no manifest; choose another network_dir", path.string());
  }
  constexpr const char* remedy = "choose another network_dir, or remove it";
  if (Manifest::read(path).fingerprint != manifest.fingerprint) {
    std::vector<std::string> now = lines_of(memory_stream(yaml)), before = now;
    if (is_present(path / config_file)) before = lines_of(file_stream(path / config_file));
    before.resize(std::max(before.size(), now.size()));
    now.resize(before.size());
    if (const auto [was, is] = std::ranges::mismatch(before, now); was != before.end()) {
      fail("'{}' holds a dataset from a different config, with {} where this has {}; {}",
           path.string(), shown(*was), shown(*is), remedy);
    }
    fail("'{}' holds a dataset from a different config or other inputs; {}", path.string(), remedy);
  }
  const fs::path list = path / inputs_file;
  const auto change =
      is_present(list) ? inputs.change_since(lines_of(file_stream(list))) : std::nullopt;
  if (change && change->is_certain) {
    fail(
        "'{}' holds a dataset from before '{}' changed; {}. If no batch there used that file, "
        "remove only '{}' to go on",
        path.string(), change->name, remedy, list.string());
  }
  if (change) {
    fail(
        "'{}' has a hash of only the ends of '{}', which cannot show that it is unchanged; if no "
        "input has been edited, remove that list to go on, and else choose another network_dir",
        list.string(), change->name);
  }
}

void OutputFolder::claim() const {
  check();
  io::make_folder(path);
  // Another run may have written either file first, and then this run must write nothing more.
  write_once(path / Manifest::file_name, manifest.to_json());
  check();
  if (const std::string list = inputs.text(); !list.empty()) write_once(path / inputs_file, list);
  check();
  write_once(path / config_file, yaml);
  for (const Manifest::SplitInfo& part : manifest.splits) io::make_folder(path / part.name);
}

void OutputFolder::remove_abandoned_files() const {
  io::remove_abandoned_files(path);
  for (const Manifest::SplitInfo& part : manifest.splits)
    io::remove_abandoned_files(path / part.name);
}

}  // namespace headrace::dataset
