#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "headrace/batch.hpp"
#include "headrace/config.hpp"

namespace headrace::dataset {

/// The extensions, without their dots, for a value of `save_filetypes`.
std::vector<std::string> formats_in(const config::Config& file_types);

struct BatchFile {
  /// What follows the batch's number and a dot, such as "npz" or "wall.vtp".
  std::string ending;
  Batch columns;

  void write(const std::filesystem::path& path) const;
};

/// Throws InvalidInput if one of the formats cannot hold the batch.
std::vector<BatchFile> files_of(const Batch& batch, const std::vector<std::string>& formats);

}  // namespace headrace::dataset
