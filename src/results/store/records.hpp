#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/moments.hpp"
#include "results/rows.hpp"
#include "results/store/zarr.hpp"

// What a store says of itself, in its groups' attributes. docs/results.md has the format.

namespace headrace::results {

struct StoreRecord {
  static constexpr int version = 1;

  struct Case {
    std::string group;
    /// The result's path, relative to the store.
    std::string file;
  };

  At at = At::cells;
  /// A hash of the options. A case that was made with others is not finished.
  std::string options{};
  std::vector<Case> cases{};

  /// Absent if the folder has no Zarr metadata. Throws InvalidInput if it has some other.
  static std::optional<StoreRecord> read(const std::filesystem::path& store);
  std::string metadata() const;
};

/// It is written last, so a case that has one is whole.
struct CaseRecord {
  std::string file{};
  std::string options{};
  /// A hash of the contents of the files that it was made from.
  std::string inputs{};
  std::int64_t rows = 0;
  int dimension = 0;
  std::vector<ColumnInfo> columns{};
  /// Without their data.
  std::vector<Field> field_data{};

  /// Absent if the case is not finished. Throws InvalidInput if the record is damaged.
  static std::optional<CaseRecord> read(const std::filesystem::path& folder);
  std::string metadata() const;

  Layout layout(std::string source) const;
  zarr::Shard shard_of(const ColumnInfo& column) const;
};

/// A column's attribute `statistics`: lists with a value for each component. Where no value is
/// finite, the mean, std, min and max are null.
OrderedJson statistics_of(const Array& column);
/// Reads that attribute from a case's folder. Throws InvalidInput if it is damaged.
std::vector<Moments> read_moments(const std::filesystem::path& folder, const ColumnInfo& column);

/// Field data is one chunk.
zarr::Shard shard_of(const Field& field);

/// The folders of a case's arrays, relative to its own.
std::filesystem::path folder_of(const ColumnInfo& column);
std::filesystem::path folder_of(const Field& field);

}  // namespace headrace::results
