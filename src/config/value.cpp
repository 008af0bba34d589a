#include "config/value.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include <fast_float/fast_float.h>

#include "base/text.hpp"

namespace headrace::config {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view spaced_digits = "0123456789_";

bool is_made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

std::string bare_number(std::string_view text) {
  std::string bare(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
  std::erase(bare, '_');
  return bare;
}

/// YAML 1.1 reads 1:30 as 90.
std::optional<Value> base_60(std::string_view text, int sign, const Place& place) {
  const std::size_t point = std::min(text.find('.'), text.size());
  const bool is_real = point < text.size();
  if (text.find_first_not_of(spaced_digits, point + 1) != std::string_view::npos) return {};
  std::string_view rest = text.substr(0, point);
  std::string_view piece = rest.substr(0, rest.find(':'));
  if (!is_made_of(piece, spaced_digits) || (piece[0] == '0' && !is_real)) return {};
  double total = parse_real(piece).value_or(0);
  while (piece.size() < rest.size()) {
    rest.remove_prefix(piece.size() + 1);
    piece = rest.substr(0, rest.find(':'));
    if (!is_made_of(piece, digits) || piece.size() > 2 || *parse_integer(piece) > 59) return {};
    total = total * 60 + *parse_real(piece);
  }
  if (is_real || total > 0x1p53) {
    return Value{Kind::real, place, 0, sign * (total + parse_real(text.substr(point)).value_or(0))};
  }
  return Value{Kind::integer, place, sign * static_cast<std::int64_t>(total)};
}

/// OmegaConf widens YAML 1.1's floats, but not those that start with a point.
bool is_yaml_real(std::string_view body, bool has_sign) {
  const std::size_t e = std::min(body.find_first_of("eE"), body.size());
  const std::string_view mantissa = body.substr(0, e);
  const auto points = std::ranges::count(mantissa, '.');
  if (!is_made_of(mantissa, "0123456789_.") || points > 1) return false;
  const bool starts_with_point = body[0] == '.';
  if (starts_with_point && (has_sign || !is_made_of(body.substr(1, 1), digits))) return false;
  if (e == body.size()) return points == 1;
  const std::string_view exponent = body.substr(e + 1);
  const bool is_signed = exponent.starts_with('+') || exponent.starts_with('-');
  return is_made_of(exponent.substr(is_signed ? 1 : 0), digits) &&
         (is_signed || !starts_with_point);
}

std::optional<Value> yaml_number(std::string_view text, const Place& place) {
  const bool has_sign = text.starts_with('+') || text.starts_with('-');
  const int sign = text.starts_with('-') ? -1 : 1;
  const std::string_view body = text.substr(has_sign ? 1 : 0);
  if (!is_made_of(body.substr(0, 1), "0123456789.")) return {};
  using Limits = std::numeric_limits<double>;
  if (is_one_of(body, {".inf", ".Inf", ".INF"})) {
    return Value{Kind::real, place, 0, sign * Limits::infinity()};
  }
  if (is_one_of(text, {".nan", ".NaN", ".NAN"})) {
    return Value{Kind::real, place, 0, Limits::quiet_NaN()};
  }
  const auto whole = [&](std::string_view figures, int base) {
    const auto number = parse_integer(fmt::format("{}{}", sign < 0 ? "-" : "", figures), base);
    if (!number) place.fail("{} is no 64-bit number; put it in quotes", excerpt(text));
    return Value{Kind::integer, place, *number};
  };
  if (body.starts_with("0x") && is_made_of(body.substr(2), "0123456789abcdefABCDEF_")) {
    return whole(body.substr(2), 16);
  }
  if (body.starts_with("0b") && is_made_of(body.substr(2), "01_")) return whole(body.substr(2), 2);
  if (body[0] == '0' && is_made_of(body, "01234567_")) return whole(body, 8);
  if (body[0] != '0' && is_made_of(body, spaced_digits)) return whole(body, 10);
  if (body.find(':') != std::string_view::npos) return base_60(body, sign, place);
  if (!is_yaml_real(body, has_sign)) return {};
  return Value{Kind::real, place, 0, parse_real(text).value()};
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text, int base) {
  const std::string bare = bare_number(text);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(bare.data(), bare.data() + bare.size(), number, base);
  if (error != std::errc{} || end != bare.data() + bare.size()) return {};
  return number;
}

std::optional<double> parse_real(std::string_view text) {
  const std::string bare = bare_number(text);
  double number = 0;
  const auto [end, error] = fast_float::from_chars(bare.data(), bare.data() + bare.size(), number);
  if (error == std::errc::invalid_argument || end != bare.data() + bare.size()) return {};
  return number;
}

const Value* Value::child(std::string_view key) const {
  if (is_list()) {
    const std::int64_t index = parse_integer(key).value_or(std::ssize(items));
    if (index < -std::ssize(items) || index >= std::ssize(items)) return nullptr;
    return &items[index < 0 ? index + std::ssize(items) : index];
  }
  const auto found = std::ranges::find(members, key, &Member::key);
  return found == members.end() ? nullptr : &found->value;
}

Value* Value::child(std::string_view key) {
  return const_cast<Value*>(std::as_const(*this).child(key));
}

Value& Value::add(std::string key, Value value) {
  Place where = value.place;
  members.push_back({std::move(key), std::move(value), std::move(where)});
  return members.back().value;
}

void Value::erase(std::string_view key) {
  if (is_list()) items.erase(items.begin() + (child(key) - items.data()));
  std::erase_if(members, [&](const Member& member) { return member.key == key; });
}

std::string Value::hint_for(std::string_view key) const {
  if (is_list()) return fmt::format("the list has {} items", items.size());
  if (members.empty()) return "there are no keys there";
  std::vector<std::string_view> known;
  known.reserve(members.size());
  for (const Member& member : members) known.emplace_back(member.key);
  return suggestion(key, known);
}

Value text_value(std::string text, const Place& place) {
  if (text == "???") return {Kind::missing, place};
  return {.kind = Kind::text, .place = place, .text = std::move(text)};
}

Value plain_scalar(std::string_view text, const Place& place) {
  if (is_null_word(text)) return {Kind::null, place};
  if (const auto truth = parse_bool(text)) return {Kind::boolean, place, *truth ? 1 : 0};
  if (std::optional<Value> number = yaml_number(text, place)) return *std::move(number);
  return text_value(std::string(text), place);
}

Value value_of(const Node& node) {
  if (node.is_scalar()) {
    return node.is_string ? text_value(node.text, node.place) : plain_scalar(node.text, node.place);
  }
  Value value{node.is_list() ? Kind::list : Kind::mapping, node.place};
  for (const NodePtr& item : node.items) value.items.push_back(value_of(*item));
  for (const Entry& entry : node.entries) {
    const std::optional<std::int64_t> number = parse_integer(entry.key);
    const bool is_integer = !entry.key_is_string && number && fmt::to_string(*number) == entry.key;
    value.members.push_back({entry.key, value_of(*entry.value), entry.place, is_integer});
  }
  return value;
}

NodePtr node_of(const Value& value) {
  auto node = std::make_shared<Node>(Node{.place = value.place});
  if (value.is_container()) {
    node->kind = value.is_list() ? Node::Kind::list : Node::Kind::mapping;
  } else if (value.kind != Kind::null) {
    node->text = python_text(value);
    node->is_string = value.kind == Kind::text;
  }
  for (const Value& item : value.items) node->items.push_back(node_of(item));
  for (const Member& member : value.members) {
    node->entries.push_back({member.key, member.place, node_of(member.value)});
  }
  return node;
}

std::vector<std::string> split_key(std::string_view key) {
  std::vector<std::string> keys(1);
  for (const char letter : key) {
    if (letter == '.' || letter == '[') {
      keys.emplace_back();
    } else if (letter != ']') {
      keys.back() += letter;
    }
  }
  if (key.starts_with('[')) keys.erase(keys.begin());
  return keys;
}

std::string joined(std::string_view first, std::string_view second, char separator) {
  std::string whole(first);
  if (!first.empty() && !second.empty()) whole += separator;
  return whole.append(second);
}

}  // namespace headrace::config
