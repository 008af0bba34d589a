
#include <set>

#include "config/document.hpp"
#include "headrace/errors.hpp"
#include "headrace/shape_file.hpp"
#include "readers/read.hpp"

namespace headrace {
namespace {

namespace fs = std::filesystem;

/// Collects the mesh paths that read_shape would load, without loading the meshes.
void find_meshes(const config::Node& node, const fs::path& folder, std::set<fs::path>& found) {
  if (const config::Node* mesh = node.find("mesh")) {
    const config::Node* file = mesh->is_mapping() ? mesh->find("file") : mesh;
    if (file != nullptr && file->is_scalar()) found.insert(folder / file->text);
  }
  for (const config::NodePtr& item : node.items) find_meshes(*item, folder, found);
  for (const config::Entry& entry : node.entries) find_meshes(*entry.value, folder, found);
}

std::set<fs::path> files_named_in(const fs::path& file, bool is_mesh) {
  std::error_code unreadable;
  if (!fs::is_regular_file(file, unreadable)) return {};
  try {
    if (is_mesh) return readers::files_named_in(file);
    std::set<fs::path> meshes;
    find_meshes(*config::read_yaml(file), file.parent_path(), meshes);
    return meshes;
  } catch (const InvalidInput&) {
    return {};  // The fault is reported when the shape is read.
  } catch (const FileError&) {
    return {};
  }
}

}  // namespace

std::vector<fs::path> input_files(const fs::path& path) {
  std::vector<fs::path> files{path};
  const bool is_mesh = !is_shape_file(path);
  for (const fs::path& named : files_named_in(path, is_mesh)) {
    files.push_back(named);
    if (is_mesh) continue;
    for (const fs::path& buffer : files_named_in(named, true)) files.push_back(buffer);
  }
  return files;
}

}  // namespace headrace
