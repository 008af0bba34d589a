#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/copies.hpp"
#include "pipeline/description.hpp"

namespace headrace::dataset {

/// What a dataset's folder holds once it is finished. It is written before any batch.
struct Manifest {
  static constexpr std::int64_t version = 1;
  static constexpr const char* file_name = "manifest.json";

  struct SplitInfo {
    std::string name;
    std::int64_t items = 0;
    std::int64_t batches = 0;
    /// A batch is graphs joined into one, not items along a first axis.
    bool joined_graphs = false;
    /// Which of the `items` are copies of each other, if the manifest records that.
    std::optional<pipeline::Copies> copies{};
    /// What the numbers in the column part mean.
    std::vector<std::string> part_names{};
    /// What all the items have in common. It has no functions.
    pipeline::Description description{};
  };

  /// The version of headrace that began the dataset.
  std::string release;
  /// A hash of the release, the configuration and the sources.
  std::string fingerprint;
  /// Extensions, without their dots.
  std::vector<std::string> formats;
  std::vector<SplitInfo> splits{};

  std::string to_json() const;
  /// Throws FileError, and InvalidInput if it is damaged or from a later release.
  static Manifest read(const std::filesystem::path& folder);
};

/// The name of a batch's files, without the extension.
std::string batch_stem(std::int64_t number);

}  // namespace headrace::dataset
