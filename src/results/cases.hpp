#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "headrace/results.hpp"
#include "results/table.hpp"

namespace headrace::results {

/// The cases of a source: those of a store, or result files.
class Cases {
 public:
  Cases() = default;
  virtual ~Cases() = default;
  Cases(const Cases&) = delete;
  Cases& operator=(const Cases&) = delete;

  virtual std::unique_ptr<Table> open(std::size_t number,
                                      const WarningHandler& on_warning) const = 0;
  /// That of the first case that can be read. A loader may be skipping those that cannot.
  virtual const Layout& first_layout() const = 0;
  /// Whether the rows are points of files, whose meshes are at hand.
  virtual bool has_edges() const { return false; }
  /// As Result::edges.
  virtual Array edges(std::size_t /*number*/) const { return {}; }
  /// Whether the tables have their fields chosen and renamed already.
  virtual bool has_chosen_fields() const = 0;
  /// As in Source::Impl. The fingerprint leaves out the files' names.
  virtual std::uint64_t fingerprint() const = 0;
  virtual std::uint64_t contents() const = 0;

  /// Each case's result, which for a store may be gone.
  std::vector<std::filesystem::path> files;
};

/// Throws InvalidInput for a store that is not finished, or options that it was not made with.
std::unique_ptr<Cases> find_cases(const std::vector<std::filesystem::path>& paths,
                                  const ResultSourceOptions& options);

}  // namespace headrace::results
