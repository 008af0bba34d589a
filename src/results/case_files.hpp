#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "headrace/results.hpp"
#include "recipe/shape_cache.hpp"

// Where a case's inputs are.

namespace headrace::results {

/// Absolute paths: those given in their order, and what each pattern matches sorted.
std::vector<std::filesystem::path> result_files(const std::vector<std::filesystem::path>& patterns);

/// The shapes that `distance_to` means for results.
class Bodies {
 public:
  explicit Bodies(std::optional<ShapeOrPath> distance_to,
                  std::int64_t cache_bytes = std::int64_t{256} << 20);

  /// Absent unless it is a file. Throws unless just one matches.
  std::optional<std::filesystem::path> file_beside(const std::filesystem::path& result) const;
  /// Absent without `distance_to`.
  std::optional<Shape> beside(const std::filesystem::path& result,
                              const WarningHandler& on_warning) const;

  /// The result's files, and then the body's.
  std::vector<std::filesystem::path> inputs_of(const std::filesystem::path& result) const;
  /// Of `distance_to` itself: a shape, or a name.
  std::uint64_t fingerprint() const;

 private:
  std::optional<ShapeOrPath> distance_to_;
  recipe::ShapeCache cache_;
};

/// Of the options that decide a case's rows. Stores and loader states hold it.
std::uint64_t fingerprint_of(const ResultOptions& read, At at, DType dtype, const Bodies& bodies);

/// A hash of the files' whole contents, in order.
std::uint64_t hash_contents(const std::vector<std::filesystem::path>& files);

}  // namespace headrace::results
