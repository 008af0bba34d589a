#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <nlohmann/json_fwd.hpp>

#include "base/input.hpp"

namespace headrace::readers {

/// A value in a JSON document, or the place of an absent one. Asking for the wrong type throws
/// InvalidInput with the value's path, such as "accessors[2].count".
class Json {
 public:
  /// Parses `text`, and gives its root. `text` is part of `input`, which must outlive all values.
  Json(Input& input, std::string_view text);

  explicit operator bool() const { return value_ != nullptr; }
  /// May be absent.
  Json operator[](std::string_view key) const;
  /// Must be present.
  Json operator[](std::size_t index) const;
  /// Of an array; 0 if absent.
  std::size_t size() const;

  double number() const;
  std::uint64_t count() const;
  std::uint64_t count_or(std::uint64_t absent) const { return *this ? count() : absent; }
  bool is_true() const;
  /// Empty if absent.
  std::string_view text() const;

  /// Makes the input's messages name this value.
  const Input& here() const;

 private:
  Json(const Json& parent, const nlohmann::json* value, std::string path)
      : value_(parent.value_, value), path_(std::move(path)), input_(parent.input_) {}

  /// Shares the ownership of the whole document.
  std::shared_ptr<const nlohmann::json> value_;
  std::string path_;
  Input* input_;
};

}  // namespace headrace::readers
