#include "config/document.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>

#include "base/text.hpp"

namespace headrace::config {
namespace {

/// The restricted Damerau-Levenshtein distance, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) { return (a[i] | 0x20) == (b[j] | 0x20); };
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old = older;
  std::vector<std::size_t> row = older;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    older = std::exchange(old, row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({old[j] + (same(i, j) ? 0 : 1), old[j + 1] + 1, row[j] + 1});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) {
        row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, std::span<const std::string_view> known) {
  constexpr std::size_t longest_word = 64;
  std::string_view nearest;
  std::size_t least = word.size() / 3 + 1;
  for (const std::string_view candidate : known) {
    if (std::max(word.size(), candidate.size()) > longest_word) continue;
    if (const std::size_t distance = edit_distance(word, candidate); distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  if (!nearest.empty()) return fmt::format("did you mean {}?", excerpt(nearest));
  return printable(fmt::format("the choices are {}", fmt::join(known, ", ")));
}

bool is_null_word(std::string_view text) {
  return is_one_of(text, {"", "~", "null", "Null", "NULL"});
}

std::optional<bool> parse_bool(std::string_view text) {
  if (is_one_of(text, {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"})) return true;
  if (is_one_of(text, {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"})) {
    return false;
  }
  return std::nullopt;
}

const Node* Node::find(std::string_view key) const {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  return found == entries.end() ? nullptr : found->value.get();
}

void Node::refuse(std::string_view what, std::string_view wanted) const {
  if (is_null()) place.fail("{} needs {}, but is empty", what, wanted);
  if (is_list()) place.fail("{} needs {}, not a list of {}", what, wanted, items.size());
  place.fail("{} needs {}, not {}", what, wanted, is_scalar() ? excerpt(text) : "a mapping");
}

const std::string& Node::as_text(std::string_view what) const {
  if (!is_scalar() || is_null()) refuse(what, "text");
  return text;
}

bool Node::as_bool(std::string_view what) const {
  const std::optional<bool> truth = parse_bool(text);
  if (!truth) refuse(what, "true or false");
  return *truth;
}

const std::vector<NodePtr>& Node::as_list(std::string_view what) const {
  if (!is_list()) refuse(what, "a list");
  return items;
}

const std::vector<Entry>& Node::as_mapping(std::string_view what) const {
  if (!is_mapping()) refuse(what, "a mapping of 'key: value'");
  return entries;
}

const Node& Node::at(std::string_view key, std::string_view what) const {
  as_mapping(what);
  const Node* value = find(key);
  if (value == nullptr) place.fail("{} needs the key '{}'", what, key);
  return *value;
}

void Node::check_keys(std::span<const std::string_view> known, std::string_view what) const {
  if (!is_mapping()) refuse(what, fmt::format("a mapping of {}", fmt::join(known, ", ")));
  for (const Entry& entry : entries) {
    if (std::ranges::find(known, entry.key) != known.end()) continue;
    const bool lacks_space = entry.key.find(':') != std::string::npos;
    entry.place.fail("unknown key {} in {}; {}", excerpt(entry.key), what,
                     lacks_space ? "put a space after the colon" : suggestion(entry.key, known));
  }
}

}  // namespace headrace::config
