#include "readers/json.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "mesh/limits.hpp"
#include "readers/scalar.hpp"
#include "readers/words.hpp"

namespace headrace::readers {
namespace {

void point_at_line(Input& input, std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  input.point_at(fmt::format("line {}", std::count(before.begin(), before.end(), '\n') + 1));
}

/// Checks the limits before any memory is spent on a tree.
void check_structure(Input& input, std::string_view text) {
  int depth = 0;
  std::size_t values = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++i;
    if (in_string) continue;
    if (c == ']' || c == '}') depth = std::max(depth - 1, 0);
    if (c != '[' && c != '{' && c != ',') continue;
    if (c != ',') ++depth;
    if (depth <= mesh::limits::nesting && ++values <= mesh::limits::json_values) continue;
    point_at_line(input, text, i);
    input.fail("the JSON is nested deeper than the limit of {} levels, or has more than {} values",
               mesh::limits::nesting, mesh::limits::json_values);
  }
}

}  // namespace

Json::Json(Input& input, std::string_view text) : input_(&input) {
  text = text.substr(0, trimmed(text).data() + trimmed(text).size() - text.data());
  check_structure(input, text);
  const std::string utf8 = to_utf8(text);
  try {
    value_ = std::make_shared<const nlohmann::json>(nlohmann::json::parse(utf8));
  } catch (const nlohmann::json::parse_error& error) {
    point_at_line(input, utf8, error.byte - 1);
    if (error.byte > utf8.size()) input.fail_cut_short("the rest of the JSON");
    input.fail("the JSON is malformed near {}",
               excerpt(std::string_view(utf8).substr(error.byte - std::min(error.byte, 20UL))));
  } catch (const nlohmann::json::out_of_range&) {
    input.fail("the JSON holds a number too large for a double");
  }
}

const Input& Json::here() const {
  input_->point_at(path_.empty() ? "the JSON's root" : path_);
  return *input_;
}

Json Json::operator[](std::string_view key) const {
  const nlohmann::json* member = nullptr;
  if (value_ != nullptr) {
    if (!value_->is_object()) here().fail("this must be an object");
    const auto found = value_->find(std::string(key));
    if (found != value_->end() && !found->is_null()) member = &*found;
  }
  return {*this, member, fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", key)};
}

Json Json::operator[](std::size_t index) const {
  if (index >= size()) here().fail("entry {} is out of range: there are {}", index, size());
  return {*this, &(*value_)[index], fmt::format("{}[{}]", path_, index)};
}

std::size_t Json::size() const {
  if (value_ == nullptr) return 0;
  if (!value_->is_array()) here().fail("this must be an array");
  return value_->size();
}

double Json::number() const {
  if (value_ == nullptr) here().fail("this is missing");
  if (!value_->is_number()) here().fail("this must be a number");
  return value_->get<double>();
}

std::uint64_t Json::count() const {
  const std::int64_t value = whole(number());
  if (value < 0) here().fail("this must be a whole number from 0, not {}", number());
  return value;
}

bool Json::is_true() const {
  return value_ != nullptr && value_->is_boolean() && value_->get<bool>();
}

std::string_view Json::text() const {
  if (value_ == nullptr) return {};
  if (!value_->is_string()) here().fail("this must be a string");
  return value_->get_ref<const std::string&>();
}

}  // namespace headrace::readers
