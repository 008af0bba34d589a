#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/lazy.hpp"
#include "headrace/shape.hpp"

namespace headrace::recipe {

struct LoadedShape {
  Shape shape;
  /// Each names its file.
  std::vector<std::string> warnings;
};

/// Reads meshes and shape files, and keeps those used most recently within a budget of memory.
/// Safe to share between threads: a file that several want at once is read by one.
class ShapeCache {
 public:
  ShapeCache(std::int64_t budget, MeshOptions options, bool airtight)
      : budget_(budget), options_(options), airtight_(airtight) {}

  /// The shape stays in the cache while the result is held. Then it is charged for all that it has
  /// built by then. The result must not outlive the cache.
  std::shared_ptr<const LoadedShape> get(const std::filesystem::path& path) const;

 private:
  struct Entry {
    std::string path;
    Lazy<LoadedShape> loaded;
    // Guarded by the lock.
    std::int64_t bytes = 0;
    int users = 0;
  };
  using Entries = std::list<Entry>;

  LoadedShape read(const std::filesystem::path& path) const;
  Entries::iterator take(const std::string& path) const;
  void give_back(Entries::iterator entry) const;

  std::int64_t budget_;
  MeshOptions options_;
  bool airtight_;

  /// Those that have users, and the others with the most recent first.
  mutable Entries in_use_, idle_;
  mutable std::unordered_map<std::string_view, Entries::iterator> by_path_;
  mutable std::int64_t bytes_ = 0;
};

}  // namespace headrace::recipe
