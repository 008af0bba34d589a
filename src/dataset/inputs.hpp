#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "headrace/config.hpp"

namespace headrace::dataset {

/// As io::files_matching, from the folder of the config that has the pattern.
std::set<std::filesystem::path> files_matching(const config::Config& pattern);

/// The files that the splits of a config's `data` read, with a hash of each one's contents.
class InputList {
 public:
  InputList() = default;
  explicit InputList(const config::Config& data);

  /// A line for each file: the hash, a tab and the path.
  std::string text() const;

  struct Change {
    std::string name;
    /// False if the earlier list has a hash of only the file's ends, and those are the same.
    bool is_certain = true;
  };
  /// The first file that differs from `lines`, which are those of an earlier `text()`.
  std::optional<Change> change_since(const std::vector<std::string>& lines) const;

 private:
  struct Input {
    std::filesystem::path path;
    std::string name;
    std::string hash{};
  };

  void add(const config::Config& dataset);

  std::vector<Input> inputs_;
};

}  // namespace headrace::dataset
