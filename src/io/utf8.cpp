#include "io/utf8.hpp"

#include <bit>

#include "base/text.hpp"

namespace headrace::io {

std::u32string code_points(std::string_view text) {
  std::u32string points;
  for (const unsigned char byte : to_utf8(text)) {
    const int ones = std::countl_one(byte);
    if (ones != 1) points += U'\0';  // One leading 1 marks a byte that continues a character.
    points.back() = points.back() << 6 | (byte & 0x7fU >> ones);
  }
  return points;
}

}  // namespace headrace::io
