#pragma once

#include <filesystem>
#include <string>

#include "recipe/dataset/inputs.hpp"
#include "recipe/dataset/manifest.hpp"

namespace headrace::recipe {

/// The folder that a dataset goes to, and the files that say which dataset that is. Those are never
/// replaced, so of the runs that start together one wins, and only its own ranks can go on.
struct OutputFolder {
  static constexpr const char* config_file = "resolved.yaml";
  static constexpr const char* inputs_file = "inputs.tsv";

  std::filesystem::path path;
  Manifest manifest;
  /// The resolved config.
  std::string yaml;
  InputList inputs{};

  /// Throws InvalidInput if it holds another dataset, or other files where this one would go.
  void check() const;
  /// Makes it this dataset's, or throws as `check` does.
  void claim() const;
  /// Removes the unfinished files of runs that were killed.
  void remove_abandoned_files() const;
};

}  // namespace headrace::recipe
