#include "dataset/section.hpp"

#include <algorithm>

#include "base/columns.hpp"
#include "base/text.hpp"

namespace headrace::dataset {
namespace {

template <class T>
void append_each(const std::optional<Config>& given, T (Config::*as)() const,
                 std::vector<T>& list) {
  if (!given) return;
  for (const Config& each : one_or_more(*given)) list.push_back((each.*as)());
}

}  // namespace

Section::Section(Config mapping, std::string what)
    : mapping_(std::move(mapping)), what_(std::move(what)) {
  if (!mapping_.impl().is_mapping()) place().fail("{} needs a mapping of 'key: value'", what_);
}

std::optional<Config> Section::get(std::string_view key) {
  if (std::ranges::count(known_, key) == 0) known_.push_back(key);
  std::optional<Config> value = mapping_.find(key);
  return value && value->kind() != Config::Kind::null ? value : std::nullopt;
}

Config Section::require(std::string_view key) {
  const std::optional<Config> value = get(key);
  if (!value) place().fail("{} needs the key '{}'", what_, key);
  return *value;
}

void Section::read(std::string_view key, bool& value) {
  if (const auto given = get(key)) value = given->as_bool();
}

void Section::read(std::string_view key, std::int64_t& value) {
  if (const auto given = get(key)) value = given->as_integer();
}

void Section::read(std::string_view key, std::vector<std::string>& value) {
  append_each(get(key), &Config::as_text, value);
}

void Section::read(std::string_view key, std::vector<std::int64_t>& value) {
  append_each(get(key), &Config::as_integer, value);
}

void Section::read(std::string_view key, std::vector<double>& value) {
  append_each(get(key), &Config::as_real, value);
}

void Section::allow(std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) get(key);
}

void Section::finish() const {
  for (const config::Member& member : mapping_.impl().members) {
    if (member.value.kind == Config::Kind::null) continue;
    if (std::ranges::count(known_, member.key) > 0) continue;
    member.value.place.fail("{} is no key of {}; {}", excerpt(member.key), what_,
                            config::suggestion(member.key, known_));
  }
}

std::vector<Config> one_or_more(const Config& value) {
  return value.impl().is_list() ? value.values() : std::vector{value};
}

std::int64_t whole_number(const Config& value, std::int64_t least, std::int64_t most) {
  const std::int64_t number = value.as_integer();
  if (number < least) value.impl().place.fail("{} is too small; the least is {}", number, least);
  if (number > most) value.impl().place.fail("{} is too large; the most is {}", number, most);
  return number;
}

std::filesystem::path path_of(const Config& value) { return value.folder() / value.as_text(); }

std::array<double, 2> read_range(const Config& given) {
  if (given.impl().items.size() != 2) given.impl().place.fail("a range is [low, high]");
  return {given["0"].as_real(), given["1"].as_real()};
}

void read_bounds(const Config& given, AxisRanges& ranges) {
  Section bounds(given, "bounds");
  for (std::size_t axis = 0; axis < axis_names.size(); ++axis) {
    if (const auto range = bounds.get(axis_names[axis])) ranges[axis] = read_range(*range);
  }
  bounds.finish();
}

}  // namespace headrace::dataset
