#include "recipe/dataset/output_folder.hpp"

#include <fstream>
#include <optional>
#include <sstream>

#include "base/fail.hpp"
#include "io/atomic_file.hpp"
#include "mesh/text.hpp"

namespace headrace::recipe {
namespace {

namespace fs = std::filesystem;

constexpr const char* config_file = "resolved.yaml";
constexpr const char* inputs_file = "inputs.tsv";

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
  file.commit();
}

/// The first line of a file that is not that of `text`, and the line of `text`.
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
  return mesh::excerpt(line.substr(std::min(line.find_first_not_of(' '), line.size())));
}

}  // namespace

void OutputFolder::check() const {
  // Another rank writes the manifest first, so that is looked for last.
  bool is_used = is_present(path / config_file) || is_present(path / inputs_file);
  for (const Manifest::Part& part : manifest.splits) {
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
  if (const auto change = first_change(path / inputs_file, inputs)) {
    const std::string& line = change->second.empty() ? change->first : change->second;
    fail(
        "'{}' holds a dataset from before '{}' changed; {}. If no batch there used that file, "
        "remove only '{}' to go on",
        path.string(), line.substr(line.find('\t') + 1), remedy, (path / inputs_file).string());
  }
}

void OutputFolder::claim() const {
  check();
  make_folder(path);
  write_once(path / Manifest::file_name, manifest.to_json());
  write_once(path / config_file, yaml);
  if (!inputs.empty()) write_once(path / inputs_file, inputs);
  for (const Manifest::Part& part : manifest.splits) make_folder(path / part.name);
}

std::vector<fs::path> OutputFolder::unfinished_files() const {
  std::vector<fs::path> folders{path}, files;
  for (const Manifest::Part& part : manifest.splits) folders.push_back(path / part.name);
  for (const fs::path& folder : folders) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
      const std::string name = entry.path().filename();
      if (name.starts_with(".headrace-") && name.ends_with(".tmp")) files.push_back(entry);
    }
  }
  return files;
}

}  // namespace headrace::recipe
