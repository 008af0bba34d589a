#pragma once

#include "config/value.hpp"

namespace headrace::config {

/// One file, or its like from the store or the presets.
struct Piece {
  enum class Origin : std::uint8_t { file, store, preset };

  Value body;
  /// A list, or null.
  Value defaults{};
  std::optional<std::string> package{};
  Origin origin = Origin::store;
};

struct Store::Entry {
  /// As in "optimizer/adam".
  std::string path;
  Piece piece;
};

/// Finds pieces by path: in a folder, else in a store, else among the presets.
class Repository {
 public:
  Repository(std::filesystem::path folder, const Store& store)
      : folder_(std::move(folder)), store_(store) {}

  std::optional<Piece> load(const std::string& path) const;
  /// The same, without looking for a file.
  std::optional<Piece> load_registered(const std::string& path) const;
  /// In the folder or the store.
  bool is_own_group(const std::string& group) const;
  static bool is_preset_group(const std::string& group);
  /// Sorted.
  std::vector<std::string> options_of(const std::string& group) const;
  std::vector<Group> groups() const;
  const std::filesystem::path& folder() const { return folder_; }

 private:
  /// Empty, which names no folder, if there are no files.
  std::filesystem::path folder_of(const std::string& group) const;

  std::filesystem::path folder_;
  const Store& store_;
};

/// "a/b" of "a/b/c".
std::string group_of(const std::string& path);
/// Without ".yaml" or ".yml", in any case.
std::string without_extension(std::string_view name);

}  // namespace headrace::config
