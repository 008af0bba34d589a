#include "recipe/dataset/output_folder.hpp"

#include <cerrno>
#include <fstream>
#include <optional>
#include <sstream>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/atomic_file.hpp"

namespace headrace::recipe {
namespace {

namespace fs = std::filesystem;

/// Throws FileError, where std::filesystem::exists would throw an error of its own.
bool is_present(const fs::path& path) {
  std::error_code error;
  const bool found = fs::exists(path, error);
  if (error) throw FileError("read", path, error.value());
  return found;
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw FileError("make the folder", folder, error.value());
}

void write_once(const fs::path& path, std::string_view text) {
  if (is_present(path)) return;
  io::AtomicFile file(path);
  file.write(text);
  file.commit_if_absent();
}

std::vector<std::string> lines_of(const fs::path& path) {
  std::ifstream file(path);
  if (!file) throw FileError("read", path, errno);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

/// The first pair of lines in which a file and `text` differ.
std::optional<std::pair<std::string, std::string>> first_change(const fs::path& path,
                                                                const std::string& text) {
  std::ifstream before(path);
  std::istringstream now(text);
  if (!before) return std::nullopt;
  while (before || now) {
    std::string old_line, new_line;
    std::getline(before, old_line);
    std::getline(now, new_line);
    if (old_line != new_line) return std::pair(old_line, new_line);
  }
  return std::nullopt;
}

std::string shown(const std::string& line) {
  return excerpt(line.substr(std::min(line.find_first_not_of(' '), line.size())));
}

}  // namespace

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
    if (const auto change = first_change(path / config_file, yaml)) {
      fail("'{}' holds a dataset from a different config, with {} where this has {}; {}",
           path.string(), shown(change->first), shown(change->second), remedy);
    }
    fail("'{}' holds a dataset from a different config, other inputs or another release; {}",
         path.string(), remedy);
  }
  const fs::path list = path / inputs_file;
  const auto change = is_present(list) ? inputs.change_since(lines_of(list)) : std::nullopt;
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
  make_folder(path);
  // Another run may have written either file first, and then this run must write nothing more.
  write_once(path / Manifest::file_name, manifest.to_json());
  check();
  if (const std::string list = inputs.text(); !list.empty()) write_once(path / inputs_file, list);
  check();
  write_once(path / config_file, yaml);
  for (const Manifest::SplitInfo& part : manifest.splits) make_folder(path / part.name);
}

void OutputFolder::remove_abandoned_files() const {
  io::remove_abandoned_files(path);
  for (const Manifest::SplitInfo& part : manifest.splits)
    io::remove_abandoned_files(path / part.name);
}

}  // namespace headrace::recipe
