#include "recipe/shape_cache.hpp"

#include <unordered_set>

#include <fmt/format.h>

#include "base/brief_lock.hpp"
#include "headrace/shape_file.hpp"
#include "recipe/shared_meshes.hpp"
#include "sample/plan.hpp"
#include "shape/node.hpp"

namespace headrace::recipe {
namespace {

std::size_t bytes_of_leaves(const shape::Node& node, std::unordered_set<const void*>& seen) {
  if (!seen.insert(&node).second) return 0;
  std::size_t bytes = 0;
  if (const shape::Leaf* const leaf = node.leaf()) {
    // A shape file may name one mesh many times.
    const bool is_new = leaf->mesh() == nullptr || seen.insert(leaf->mesh()).second;
    bytes = is_new ? leaf->bytes() : 0;
  }
  for (const shape::NodePtr& child : node.children) bytes += bytes_of_leaves(*child, seen);
  return bytes;
}

std::int64_t bytes_held_by(const Shape& shape) {
  // These allow for the many small things that are not counted, and for the whole pages that each
  // large array takes.
  constexpr std::size_t bytes_a_shape = 320 << 10;
  constexpr std::size_t bytes_a_leaf = 2 << 10;
  std::unordered_set<const void*> seen;
  const shape::Node& root = *shape.node();
  return static_cast<std::int64_t>(
      bytes_a_shape + bytes_a_leaf * root.leaf_count + bytes_of_leaves(root, seen) +
      root.compilations.sum([](const std::shared_ptr<const shape::CompiledShape>& compiled) {
        return compiled->bytes() + sample::bytes_of_plans(*compiled);
      }));
}

}  // namespace

LoadedShape ShapeCache::read(const std::filesystem::path& path) const {
  if (is_shape_file(path)) {
    ShapeFile file = read_shape(path, options_);
    return {file.shape, std::move(file.warnings)};
  }
  const auto index = shared_mesh({{{path, ""}}, false, options_}, airtight_);
  LoadedShape loaded{Shape(shape::make_node(shape::make_mesh_leaf(index, index))),
                     index->mesh().warnings()};
  for (std::string& warning : loaded.warnings) {
    if (warning.find(path.string()) == std::string::npos) {
      warning = fmt::format("'{}': {}", path.string(), warning);
    }
  }
  return loaded;
}

std::shared_ptr<const LoadedShape> ShapeCache::get(const std::filesystem::path& path) const {
  const auto entry = take(path.string());
  const std::shared_ptr<void> use(nullptr, [this, entry](void*) { give_back(entry); });
  return {use, &entry->loaded.get([&] { return read(path); })};
}

ShapeCache::Entries::iterator ShapeCache::take(const std::string& path) const {
  const auto lock = brief_lock(this);
  auto found = by_path_.find(path);
  if (found == by_path_.end()) {
    idle_.emplace_front().path = path;
    found = by_path_.emplace(idle_.front().path, idle_.begin()).first;
  }
  if (found->second->users++ == 0) in_use_.splice(in_use_.end(), idle_, found->second);
  return found->second;
}

void ShapeCache::give_back(Entries::iterator entry) const {
  const LoadedShape* const loaded = entry->loaded.if_built();
  const std::int64_t bytes = loaded != nullptr ? bytes_held_by(loaded->shape) : 0;
  Entries evicted;  // Outlives the lock, for freeing a mesh takes another.
  const auto lock = brief_lock(this);
  bytes_ += bytes - std::exchange(entry->bytes, bytes);
  // A shape that can never fit goes first, and so spares the others.
  if (--entry->users == 0)
    idle_.splice(bytes > budget_ ? idle_.end() : idle_.begin(), in_use_, entry);
  while (bytes_ > budget_ && !idle_.empty()) {
    bytes_ -= idle_.back().bytes;
    by_path_.erase(idle_.back().path);
    evicted.splice(evicted.end(), idle_, std::prev(idle_.end()));
  }
}

}  // namespace headrace::recipe
