#include "config/schema.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <fmt/ranges.h>

#include "base/text.hpp"

namespace headrace::config {
namespace {

using NamedTypes = std::map<std::string, std::shared_ptr<const Value>, std::less<>>;

TypePtr shared(Type type) { return std::make_shared<const Type>(std::move(type)); }

/// Splits "a|b" into its choices. A single choice is written "a|".
std::vector<std::string> choices_in(std::string_view text) {
  std::vector<std::string> choices;
  while (!text.empty()) {
    const std::size_t size = choices.emplace_back(text.substr(0, text.find('|'))).size();
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return choices;
}

TypePtr parse_type(std::string_view text, const NamedTypes& named, const Place& place) {
  constexpr std::size_t longest = 4096;
  if (text.size() > longest) place.fail("a type may have at most {} letters", longest);
  Type type{.may_be_null = text.ends_with('?')};
  if (type.may_be_null) text.remove_suffix(1);
  if (text == "any") return nullptr;
  if (text == "bool" || text == "int" || text == "float") {
    type.kind = text == "bool" ? Kind::boolean : text == "int" ? Kind::integer : Kind::real;
  } else if ((text.starts_with("list(") || text.starts_with("dict(")) && text.ends_with(')')) {
    type.kind = text.starts_with("list") ? Kind::list : Kind::mapping;
    type.element = parse_type(text.substr(5, text.size() - 6), named, place);
  } else if (const auto found = named.find(text); found != named.end()) {
    type.kind = Kind::mapping;
    type.fields = found->second;
  } else if (text.starts_with("int(") && text.ends_with(')')) {
    type.kind = Kind::integer;
    type.choices = choices_in(text.substr(4, text.size() - 5));
  } else if (text.find('|') != std::string_view::npos) {
    type.choices = choices_in(text);
  } else if (text != "str") {
    place.fail("{} is no type; use any, bool, int, float, str, list(...), dict(...) or a|b",
               excerpt(text));
  }
  return shared(std::move(type));
}

TypePtr type_of_default(const Value& value) {
  if (value.kind == Kind::null || value.kind == Kind::missing) return nullptr;
  Type type{value.kind};
  const auto is_like_first = [&](const Value& item) { return item.kind == value.items[0].kind; };
  if (!value.items.empty() && std::ranges::all_of(value.items, is_like_first)) {
    type.element = type_of_default(value.items[0]);
  }
  return shared(std::move(type));
}

Value read_fields(const Node& node, NamedTypes named) {
  Value schema{.kind = Kind::mapping, .place = node.place, .is_closed = true};
  for (const Entry& entry : node.as_mapping("a schema")) {
    if (!entry.key.starts_with("_type_ ")) continue;
    named[entry.key.substr(7)] = std::make_shared<const Value>(read_fields(*entry.value, named));
  }
  for (const Entry& entry : node.entries) {
    const Node& given = *entry.value;
    const std::size_t space = entry.key.find(' ');
    const std::string key = entry.key.substr(0, space);
    if (schema.child(key) != nullptr) entry.place.fail("the key '{}' is given twice", key);
    if (key == "_open_") {
      schema.is_closed = !given.as_bool(key);
    } else if (space == std::string::npos && given.is_mapping()) {
      Value& inner = schema.add(key, read_fields(given, named));
      if (inner.is_closed) {
        inner.type = shared({.kind = Kind::mapping, .fields = std::make_shared<Value>(inner)});
      }
    } else if (space == std::string::npos) {
      const Value value = value_of(given);
      schema.add(key, conformed(value, type_of_default(value), key));
    } else if (key != "_type_") {
      const TypePtr type = parse_type(entry.key.substr(space + 1), named, entry.place);
      schema.add(key, conformed(value_of(given), type, key));
    }
  }
  return schema;
}

/// Converts a scalar to `kind` in place. Returns false if that is impossible.
bool convert(Value& value, Kind kind) {
  if (value.kind == kind) return true;
  if (value.kind == Kind::null || value.is_container()) return false;
  const bool is_text = value.kind == Kind::text;
  std::optional<std::int64_t> whole;
  if (value.kind == Kind::integer) whole = value.integer;
  if (is_text) whole = parse_integer(value.text);

  if (kind == Kind::text) {
    value.text = python_text(value);
  } else if (kind == Kind::integer && whole) {
    value.integer = *whole;
  } else if (kind == Kind::real && (whole || (is_text && parse_real(value.text)))) {
    value.real = is_text ? *parse_real(value.text) : static_cast<double>(*whole);
  } else if (kind == Kind::boolean && (whole || is_text)) {
    const std::string word = lower_case(value.text);
    const bool is_yes = is_one_of(word, {"yes", "y", "on", "true"});
    if (!whole && !is_yes && !is_one_of(word, {"no", "n", "off", "false"})) return false;
    value.integer = is_yes || whole.value_or(0) != 0 ? 1 : 0;
  } else {
    return false;
  }
  value.kind = kind;
  return true;
}

std::string_view name_of(Kind kind) {
  constexpr std::array names{"null",     "a value", "true or false", "a whole number",
                             "a number", "text",    "a list",        "a mapping"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace

Value read_schema(const Node& node) { return read_fields(node, {}); }

void refuse_key(const Value& mapping, const std::string& mapping_key, const std::string& key,
                const Place& place) {
  const bool can_add = place.line == 0 && mapping.is_mapping();
  place.fail("unknown key {}; {}{}", excerpt(joined(mapping_key, key)), mapping.hint_for(key),
             can_add ? " (an override adds a key with a '+' in front)" : "");
}

Value conformed(Value value, const TypePtr& type, const std::string& key) {
  if (!type) return value;
  value.type = type;
  if (value.kind == Kind::missing || value.is_interpolation()) return value;
  if (value.kind == Kind::null && type->may_be_null) return value;
  if (!convert(value, type->kind)) {
    const bool is_scalar = !value.is_container() && value.kind != Kind::null;
    value.place.fail("'{}' needs {}, not {}", key, name_of(type->kind),
                     is_scalar ? excerpt(python_text(value)) : name_of(value.kind));
  }
  if (!type->choices.empty() && std::ranges::count(type->choices, python_text(value)) == 0) {
    value.place.fail("'{}' cannot be {}; it is one of {}", key, excerpt(python_text(value)),
                     fmt::join(type->choices, ", "));
  }
  for (std::size_t i = 0; i < value.items.size() && type->element; ++i) {
    value.items[i] =
        conformed(std::move(value.items[i]), type->element, joined(key, std::to_string(i)));
  }
  if (type->fields && !value.is_closed) {
    Value whole = *type->fields;
    for (Member& member : value.members) {
      Value* field = whole.child(member.key);
      if (field == nullptr) refuse_key(whole, key, member.key, member.place);
      *field = conformed(std::move(member.value), field->type, joined(key, member.key));
    }
    value.members = std::move(whole.members);
    value.is_closed = true;
  } else if (type->element) {
    for (Member& member : value.members) {
      member.value = conformed(std::move(member.value), type->element, joined(key, member.key));
    }
  }
  return value;
}

}  // namespace headrace::config
