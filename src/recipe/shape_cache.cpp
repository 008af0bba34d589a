#include "recipe/shape_cache.hpp"

#include <unordered_set>

#include <fmt/format.h>

#include "base/brief_lock.hpp"
#include "headrace/shape_file.hpp"
#include "shape/node.hpp"

namespace headrace::recipe {
namespace {

// Search structures are built after a shape is charged, so these allow for them.
constexpr std::int64_t bytes_a_shape = 64 << 10;
constexpr std::int64_t bytes_a_leaf = 2 << 10;
constexpr std::int64_t bytes_a_mesh = 256 << 10;
constexpr std::int64_t bytes_a_triangle = 400;

std::int64_t bytes_of_meshes(const shape::Node& node, std::unordered_set<const void*>& seen) {
  if (!seen.insert(&node).second) return 0;
  const Mesh* const mesh = node.leaf() != nullptr ? node.leaf()->mesh() : nullptr;
  if (mesh != nullptr) return bytes_a_mesh + bytes_a_triangle * std::ssize(mesh->faces());
  std::int64_t bytes = 0;
  for (const shape::NodePtr& child : node.children) bytes += bytes_of_meshes(*child, seen);
  return bytes;
}

std::int64_t estimated_bytes(const Shape& shape) {
  std::unordered_set<const void*> seen;
  return bytes_a_shape + bytes_a_leaf * shape.node()->leaf_count +
         bytes_of_meshes(*shape.node(), seen);
}

}  // namespace

LoadedShape ShapeCache::read(const std::filesystem::path& path) const {
  if (is_shape_file(path)) {
    ShapeFile file = read_shape(path, options_);
    return {file.shape, std::move(file.warnings)};
  }
  const Mesh mesh = Mesh::from_file(path, options_);
  LoadedShape loaded{tessellation(mesh, airtight_), mesh.warnings()};
  for (std::string& warning : loaded.warnings) {
    if (warning.find(path.string()) == std::string::npos) {
      warning = fmt::format("'{}': {}", path.string(), warning);
    }
  }
  return loaded;
}

LoadedShape ShapeCache::get(const std::filesystem::path& path) const {
  const std::shared_ptr<Entry> entry = find_or_add(path.string());
  const LoadedShape& loaded = entry->loaded.get([&] { return read(path); });
  charge(*entry, estimated_bytes(loaded.shape));
  return loaded;
}

std::shared_ptr<ShapeCache::Entry> ShapeCache::find_or_add(const std::string& path) const {
  const auto lock = brief_lock(this);
  if (const auto found = by_path_.find(path); found != by_path_.end()) {
    entries_.splice(entries_.begin(), entries_, found->second);
  } else {
    entries_.push_front(std::make_shared<Entry>());
    entries_.front()->path = path;
    by_path_.emplace(entries_.front()->path, entries_.begin());
  }
  return entries_.front();
}

void ShapeCache::charge(Entry& entry, std::int64_t bytes) const {
  Entries evicted;  // Outlives the lock, for freeing a mesh takes another.
  const auto lock = brief_lock(this);
  if (!entry.kept) return;
  bytes_ += bytes - std::exchange(entry.bytes, bytes);
  // A shape that can never fit goes first, and so spares the others.
  if (bytes > budget_) entries_.splice(entries_.end(), entries_, by_path_.at(entry.path));
  while (bytes_ > budget_) {
    Entry& oldest = *entries_.back();
    bytes_ -= oldest.bytes;
    oldest.kept = false;
    by_path_.erase(oldest.path);
    evicted.splice(evicted.end(), entries_, std::prev(entries_.end()));
  }
}

}  // namespace headrace::recipe
