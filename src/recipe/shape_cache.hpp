#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/budget_cache.hpp"
#include "base/lazy.hpp"
#include "shape/normalize.hpp"

namespace headrace::recipe {

struct LoadedShape {
  Shape shape;
  /// Each names its file.
  std::vector<std::string> warnings;
  /// For a source that normalizes the shape. All users of one cache must make it alike.
  std::shared_ptr<Lazy<shape::NormalizedShape>> normalized =
      std::make_shared<Lazy<shape::NormalizedShape>>();

  /// With all that the shape has built so far.
  std::int64_t bytes() const;
};

/// Reads meshes and shape files, and keeps those used most recently within a budget of memory.
class ShapeCache {
 public:
  ShapeCache(std::int64_t budget, MeshOptions options, bool airtight)
      : options_(options), airtight_(airtight), cache_(budget) {}

  /// As BudgetCache::get.
  std::shared_ptr<const LoadedShape> get(const std::filesystem::path& path) const {
    return cache_.get(path.string(), [&] { return read(path); });
  }

 private:
  LoadedShape read(const std::filesystem::path& path) const;

  MeshOptions options_;
  bool airtight_;
  BudgetCache<LoadedShape> cache_;
};

}  // namespace headrace::recipe
