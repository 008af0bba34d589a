#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/input.hpp"

namespace headrace::readers {

struct XmlTag {
  std::string_view name;
  /// 0 for the root.
  int depth;
  std::uint64_t line;
  /// Names and values in turn, then null.
  const char** attributes;

  /// Empty if absent.
  std::string_view attribute(std::string_view key) const;
};

struct XmlHandler {
  /// Returning false ends the reading, with the input just past the tag.
  std::function<bool(const XmlTag&)> on_tag;
  /// Some of the text directly within the open element at `depth`.
  std::function<void(std::string_view text, int depth)> on_text;
};

/// Reads XML without building a tree, taking its bytes as Latin-1 so that no encoding is wrong.
/// Refuses entity declarations and nesting past the limit. Points the input's place at each tag's
/// line.
void read_xml(Input& input, const XmlHandler& handler);

}  // namespace headrace::readers
