#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "readers/vtk/document.hpp"

namespace headrace::readers::vtk {

struct XmlTag {
  std::string_view name;
  /// 0 for the root.
  int depth;
  Place place;
  /// Names and values in turn, then null.
  const char** attributes;

  /// Without spaces around it, and empty if absent.
  std::string_view attribute(std::string_view key) const;
  /// An attribute that is a user's own text, in UTF-8.
  std::string text(std::string_view key) const;
  /// `absent` if the attribute is. Throws InvalidInput if it is no count.
  std::uint64_t count(std::string_view key, std::uint64_t absent = 0) const;
};

struct XmlHandler {
  /// Returning false ends the reading.
  std::function<bool(const XmlTag&)> on_tag;
  /// Some of the text directly within the open element at `depth`. It is either a view of the
  /// document, or lasts only for the call.
  std::function<void(std::string_view text, int depth, bool is_view)> on_text{};
};

/// Reads XML without building a tree, taking its bytes as Latin-1 so that no encoding is wrong.
/// Refuses entity declarations and nesting past the limit. Returns the bytes after the tag that
/// ended the reading, if one did.
std::string_view read_xml(const DocumentPtr& document, const XmlHandler& handler);

}  // namespace headrace::readers::vtk
