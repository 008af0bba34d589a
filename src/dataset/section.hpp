#pragma once

#include <array>
#include <initializer_list>
#include <limits>

#include "config/value.hpp"
#include "headrace/source.hpp"
#include "recipe/values.hpp"

namespace headrace::dataset {

using config::Config;

inline constexpr std::array<std::string_view, 3> split_names{"train", "val", "test"};

/// A mapping whose null values count as absent, and which knows the keys that were asked for.
class Section {
 public:
  /// `what` names the mapping in messages.
  Section(Config mapping, std::string what);

  std::optional<Config> get(std::string_view key);
  Config require(std::string_view key);
  // Each leaves `value` alone if the key is absent.
  void read(std::string_view key, bool& value);
  void read(std::string_view key, std::int64_t& value);
  // A single value counts as a list of one.
  void read(std::string_view key, std::vector<std::string>& value);
  void read(std::string_view key, std::vector<std::int64_t>& value);
  void read(std::string_view key, std::vector<double>& value);
  /// Makes `finish` accept keys that are read elsewhere.
  void allow(std::initializer_list<std::string_view> keys);
  /// Throws if a key was given that nothing asked for.
  void finish() const;

  const config::Place& place() const { return mapping_.impl().place; }

 private:
  Config mapping_;
  std::string what_;
  std::vector<std::string_view> known_;
};

/// A list's items, or the one value that stands in its place.
std::vector<Config> one_or_more(const Config& value);
/// Throws unless the value is an integer from `least` to `most`.
std::int64_t whole_number(const Config& value, std::int64_t least,
                          std::int64_t most = std::numeric_limits<std::int64_t>::max());
std::filesystem::path path_of(const Config& value);

/// Also reads, from `split`, the keys that say what to sample.
Source read_shapes(const Config& shapes, Section& split);

/// Also reads, from `split`, the keys that say which rows to draw.
Source read_results(const Config& results, Section& split);

/// Applies what `split` gives of augment, standardize and as_graphs.
Source read_transforms(Source source, Section& split);

std::array<double, 2> read_range(const Config& given);
void read_bounds(const Config& given, AxisRanges& ranges);

/// Sets `value` to what `parse` makes of the key's text, if the key is there.
template <class Value, class Parse>
void read_word(Section& split, std::string_view key, Value& value, const Parse& parse) {
  const std::optional<Config> given = split.get(key);
  if (!given) return;
  const std::string word = given->as_text();
  value = recipe::located(given->impl().place, [&] { return parse(word); });
}

/// The split that was written to `folder`, such as "out/train".
Source read_folder(const Config& folder);

}  // namespace headrace::dataset
