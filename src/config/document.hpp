#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/fail.hpp"

// A YAML file as a tree that remembers where each value was written. Scalars stay text: the reader
// that knows what a key means gives its value a type.

namespace headrace::config {

/// The deepest that lists and mappings may nest, through aliases too.
inline constexpr int max_depth = 200;
/// How much aliases may add to a document, in values. Every 16 bytes of text count as one more.
inline constexpr std::size_t max_alias_growth = 1'000'000;
inline constexpr std::size_t max_file_size = std::size_t{32} << 20;

struct Place {
  /// How messages name the file.
  std::shared_ptr<const std::string> source;
  /// 0 for a source without lines, such as an override.
  std::size_t line = 1;

  /// As in "'pump.yaml', line 3".
  std::string text() const {
    return line == 0 ? *source : fmt::format("{}, line {}", *source, line);
  }

  /// Throws InvalidInput with a message that starts with `text()`.
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
    headrace::fail("{}: {}", text(), fmt::format(message, std::forward<Args>(args)...));
  }
};

// YAML 1.1's spellings of null and of the booleans.
bool is_null_word(std::string_view text);
std::optional<bool> parse_bool(std::string_view text);

struct Node;
/// An alias is the same node as its anchor.
using NodePtr = std::shared_ptr<const Node>;

struct Entry {
  std::string key;
  Place place;
  NodePtr value;
  /// As Node::is_string, for the key.
  bool key_is_string = false;
};

struct Node {
  enum class Kind : std::uint8_t { scalar, list, mapping };

  Kind kind = Kind::scalar;
  Place place;
  /// A scalar's text, in UTF-8.
  std::string text{};
  /// The scalar was quoted or tagged as a string, so it is not a number, a boolean or null.
  bool is_string = false;
  std::vector<NodePtr> items{};
  /// A mapping's entries in the order written, then those merged by `<<`. Keys are unique.
  std::vector<Entry> entries{};

  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_mapping() const { return kind == Kind::mapping; }
  bool is_null() const { return is_scalar() && !is_string && is_null_word(text); }
  /// The value of a key, or null if this is no mapping or lacks it.
  const Node* find(std::string_view key) const;

  // Each accessor throws unless the node is of the kind asked for. Messages call the node `what`.
  const std::string& as_text(std::string_view what) const;
  bool as_bool(std::string_view what) const;
  const std::vector<NodePtr>& as_list(std::string_view what) const;
  const std::vector<Entry>& as_mapping(std::string_view what) const;
  /// The value of a key that must be there.
  const Node& at(std::string_view key, std::string_view what) const;
  /// Throws unless this is a mapping with no keys but `known`, suggesting the nearest of them.
  void check_keys(std::span<const std::string_view> known, std::string_view what) const;
  /// Throws, saying that `what` needs `wanted` and what it has instead.
  [[noreturn]] void refuse(std::string_view what, std::string_view wanted) const;
};

/// For a `word` that is not among `known`: "did you mean 'radius'?", or else a list of them.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

/// Reads one document, in UTF-8, UTF-16 or Windows-1252. An empty one is a null scalar.
/// Throws InvalidInput, naming `path` and the line.
NodePtr parse_yaml(std::string_view bytes, const std::filesystem::path& path);
/// Also throws FileError. If `header` is given, it receives the comments at the top of the file.
NodePtr read_yaml(const std::filesystem::path& path, std::string* header = nullptr);

}  // namespace headrace::config
