// A tree as Python, YAML and JSON spell it.

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "base/json.hpp"
#include "config/value.hpp"

namespace headrace::config {
namespace {

std::string real_text(double real) {
  std::string text = fmt::to_string(real);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

/// The value in flow style, on one line. `scalar` spells the keys and the scalars.
std::string inline_text(const Value& value, std::string (*scalar)(const Value&),
                        bool keys_are_text = false) {
  if (!value.is_container()) return scalar(value);
  std::string text;
  for (const Value& item : value.items) text += ", " + inline_text(item, scalar, keys_are_text);
  for (const Member& member : value.members) {
    const Value key{.kind = Kind::text, .text = member.key};
    text +=
        fmt::format(", {}: {}", member.key_is_integer && !keys_are_text ? member.key : scalar(key),
                    inline_text(member.value, scalar, keys_are_text));
  }
  text.erase(0, 2);
  return value.is_list() ? '[' + text + ']' : '{' + text + '}';
}

std::string python_scalar(const Value& value) {
  if (value.kind != Kind::text && value.kind != Kind::missing) return python_text(value);
  const std::string text = python_text(value);
  const char quote = text.find('\'') != text.npos && text.find('"') == text.npos ? '"' : '\'';
  std::string quoted{quote};
  for (const char letter : text) {
    if (letter == quote || letter == '\\' || letter == '\n' || letter == '\t') quoted += '\\';
    quoted += letter == '\n' ? 'n' : letter == '\t' ? 't' : letter;
  }
  return quoted + quote;
}

/// Escapes "${", so that it is not read back as an interpolation.
std::string escaped(std::string_view text) {
  std::string result;
  std::size_t slashes = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("${")) result.append(slashes + 1, '\\');
    slashes = text[at] == '\\' ? slashes + 1 : 0;
    result += text[at];
  }
  return result;
}

std::string yaml_string(const std::string& text) {
  const auto is_letter = [](char c) {
    return c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
  };
  const auto is_plain = [&](char c) { return is_letter(c) || (c >= '-' && c <= '9'); };
  const bool is_word = !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, is_plain);
  if (is_word && plain_scalar(text, {}).kind == Kind::text) return text;
  return printable((std::ostringstream() << std::quoted(text)).str());
}

std::string yaml_scalar(const Value& value) {
  if (value.kind == Kind::text) return yaml_string(escaped(value.text));
  if (value.kind == Kind::missing) return yaml_string(python_text(value));
  if (value.kind == Kind::null) return "null";
  if (value.kind != Kind::real || std::isfinite(value.real)) return lower_case(python_text(value));
  return std::isnan(value.real) ? ".nan" : value.real > 0 ? ".inf" : "-.inf";
}

bool holds_members(const Value& value) {
  return !value.members.empty() || std::ranges::any_of(value.items, holds_members);
}

/// Appends the value in block style. The caller has indented the first line.
void write_yaml(const Value& value, std::size_t indent, std::string& out) {
  if (!holds_members(value)) {
    out += inline_text(value, yaml_scalar) + '\n';
    return;
  }
  std::size_t margin = 0;
  for (const Value& item : value.items) {
    out.append(std::exchange(margin, indent), ' ') += "- ";
    write_yaml(item, indent + 2, out);
  }
  for (const Member& member : value.members) {
    out.append(std::exchange(margin, indent), ' ');
    out += member.key_is_integer ? member.key : yaml_string(member.key);
    out += holds_members(member.value) ? ":\n" + std::string(indent + 2, ' ') : ": ";
    write_yaml(member.value, indent + 2, out);
  }
}

/// JSON has no words for numbers that are not finite, so they get those that Python reads.
std::string json_scalar(const Value& value) {
  if (value.kind == Kind::text || value.kind == Kind::missing) {
    return json_line(to_utf8(python_text(value)));
  }
  if (value.kind != Kind::real || std::isfinite(value.real)) return yaml_scalar(value);
  return std::isnan(value.real) ? "NaN" : value.real > 0 ? "Infinity" : "-Infinity";
}

}  // namespace

std::string python_text(const Value& value) {
  switch (value.kind) {
    case Kind::null:
      return "None";
    case Kind::missing:
      return "???";
    case Kind::boolean:
      return value.integer != 0 ? "True" : "False";
    case Kind::integer:
      return fmt::to_string(value.integer);
    case Kind::real:
      return real_text(value.real);
    case Kind::text:
      return value.text;
    default:
      return inline_text(value, python_scalar);
  }
}

std::string yaml_text(const Value& value) {
  std::string text;
  write_yaml(value, 0, text);
  return text;
}

std::string json_text(const Value& value) { return inline_text(value, json_scalar, true); }

}  // namespace headrace::config
