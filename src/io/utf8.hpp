#pragma once

#include <string>
#include <string_view>

namespace headrace::io {

/// The characters of `text`, read as to_utf8 reads it.
std::u32string code_points(std::string_view text);

}  // namespace headrace::io
