#include "recipe/dataset/inputs.hpp"

#include <cerrno>
#include <fstream>

#include <fnmatch.h>

#include "base/progress.hpp"
#include "headrace/shape_file.hpp"
#include "mesh/text.hpp"
#include "pipeline/fingerprint.hpp"
#include "recipe/dataset/section.hpp"

namespace headrace::recipe {
namespace {

namespace fs = std::filesystem;

void match(const fs::path& at, std::span<const fs::path> parts, std::set<fs::path>& found) {
  std::error_code absent;
  if (parts.empty()) {
    if (fs::is_regular_file(at, absent)) found.insert(at);
    return;
  }
  if (fs::exists(at / parts[0], absent)) {  // So a name may hold brackets.
    match(at / parts[0], parts.subspan(1), found);
    return;
  }
  const bool is_deep = parts[0] == "**";
  if (is_deep) match(at, parts.subspan(1), found);
  for (const fs::directory_entry& entry : fs::directory_iterator(at, absent)) {
    if (::fnmatch(parts[0].c_str(), entry.path().filename().c_str(), FNM_PERIOD) != 0) continue;
    if (is_deep && entry.is_symlink(absent) && entry.is_directory(absent)) continue;  // Loops.
    match(entry, parts.subspan(is_deep ? 0 : 1), found);
  }
}

/// A file that cannot be read counts as empty here, and is reported when its item is made.
std::uint64_t hash_of_ends(const fs::path& path) {
  constexpr std::uintmax_t end_bytes = 64 << 10;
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

/// Without loading them, as read_shape would.
void find_meshes(const config::Node& node, const fs::path& folder, std::set<fs::path>& found) {
  if (const config::Node* mesh = node.find("mesh")) {
    const config::Node* file = mesh->is_mapping() ? mesh->find("file") : mesh;
    if (file != nullptr && file->is_scalar()) found.insert(folder / file->text);
  }
  for (const config::NodePtr& item : node.items) find_meshes(*item, folder, found);
  for (const config::Entry& entry : node.entries) find_meshes(*entry.value, folder, found);
}

std::set<fs::path> meshes_named_in(const fs::path& file) {
  std::set<fs::path> found;
  try {
    if (is_shape_file(file)) find_meshes(*config::read_yaml(file), file.parent_path(), found);
  } catch (const InvalidInput&) {
    return {};  // It is reported, or skipped, when its item is made.
  } catch (const FileError&) {
    return {};
  }
  return found;
}

/// Inline shapes, graphs and folders are left out: their sources' fingerprints cover the contents.
void add_inputs(const Config& dataset, std::string& list) {
  Section section(dataset, "a dataset");
  if (const auto sources = section.get("sources")) {
    for (const Config& each : sources->values()) add_inputs(each, list);
  }
  const std::optional<Config> shapes = section.get("shapes");
  for (const Config& each : shapes ? one_or_more(*shapes) : std::vector<Config>()) {
    if (each.impl().is_mapping()) continue;
    const bool is_relative = fs::path(each.as_text()).is_relative();
    const auto add = [&](const fs::path& file) {
      report_progress("listing", 0);
      const fs::path name = is_relative ? file.lexically_relative(each.folder()) : file;
      list += fmt::format("{:016x}\t{}\n", hash_of_ends(file), mesh::printable(name.string()));
    };
    for (const fs::path& file : files_matching(each)) {
      add(file);
      for (const fs::path& mesh : meshes_named_in(file)) add(mesh);
    }
  }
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

std::string list_inputs(const Config& data) {
  std::string list;
  Section section(data, "data");
  for (const std::string_view name : split_names) {
    if (const auto split = section.get(name)) add_inputs(*split, list);
  }
  return list;
}

}  // namespace headrace::recipe
