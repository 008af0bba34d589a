#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "recipe/dataset/manifest.hpp"

namespace headrace::recipe {

/// The folder that a dataset goes to, and the files that say which dataset that is. Ranks share it
/// without locks: each writes these files unless they are there, and all would write the same.
struct OutputFolder {
  std::filesystem::path path;
  Manifest manifest;
  /// The resolved config.
  std::string yaml;
  /// From list_inputs.
  std::string inputs;

  /// Throws InvalidInput if it holds another dataset, or other files where this one would go.
  void check() const;
  /// Checks it, and makes it this dataset's.
  void claim() const;
  /// The unfinished files of all runs, whether those were killed or are still writing.
  std::vector<std::filesystem::path> unfinished_files() const;
};

}  // namespace headrace::recipe
