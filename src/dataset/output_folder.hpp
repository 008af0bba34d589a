#pragma once

#include <filesystem>
#include <string>

#include "dataset/inputs.hpp"
#include "dataset/manifest.hpp"

namespace headrace::dataset {

/// A dataset's output folder, and the files that identify the dataset. These files are never
/// replaced, so when different runs start together, only the first to write them can continue.
struct OutputFolder {
  static constexpr const char* config_file = "resolved.yaml";
  static constexpr const char* inputs_file = "inputs.tsv";

  std::filesystem::path path;
  Manifest manifest;
  /// The resolved config.
  std::string yaml;
  InputList inputs{};

  /// Throws InvalidInput if the folder holds another dataset, or other files in this one's way.
  void check() const;
  /// Creates the folder and writes the identifying files, or throws as `check` does.
  void claim() const;
  /// Removes the unfinished files of runs that were killed.
  void remove_abandoned_files() const;
};

/// The release that began the dataset in the folder, or this release if it has no dataset.
std::string release_of(const std::filesystem::path& folder);

}  // namespace headrace::dataset
