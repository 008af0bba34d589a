#include "base/text.hpp"

#include <gtest/gtest.h>

namespace headrace::test {
namespace {

std::string utf16_bytes(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

std::string decoded(std::string_view bytes) {
  return std::string(without_utf16({memory_stream(bytes), "a"}).take_all());
}

TEST(Text, ValidUtf8IsUnchangedHoweverShort) {
  for (const char* name : {"", "µ", "é", "pièce", "Einlaß", "出口", "𝑥", "\x1B"}) {
    EXPECT_EQ(to_utf8(name), name);
  }
  EXPECT_EQ(code_points("aé流𝑥"), U"aé流𝑥");
}

TEST(Text, OtherBytesAreWindows1252) {
  EXPECT_EQ(to_utf8("caf\xE9"), "café");
  EXPECT_EQ(to_utf8("utl\xF8p 45\xB0"), "utløp 45°");
  EXPECT_EQ(to_utf8("\x80\x81\x99\x9D"), "€\u0081™\u009D");
  EXPECT_EQ(to_utf8("\xC0\xAF\xED\xA0\x80"), "À¯í\u00A0€");  // Overlong, then a surrogate.
}

TEST(Text, Utf16IsConvertedAcrossChunks) {
  std::u16string wide = u"a";
  std::string narrow = "a";
  for (int i = 0; i < 100'000; ++i) {
    wide += u"𝑥";
    narrow += "𝑥";
  }
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(decoded(utf16_bytes(wide, big_endian)), narrow);
    EXPECT_EQ(decoded(utf16_bytes(u"\uFEFF出口", big_endian)), "\uFEFF出口");
    EXPECT_EQ(decoded(utf16_bytes(u"a\xD800z", big_endian) + 'x'), "a\uFFFDz");
  }
}

TEST(Text, BinaryDataIsNotTakenForUtf16) {
  const std::string stl = utf16_bytes(std::u16string(40, u'a'), false) + std::string("\n\0\0\0", 4);
  for (const std::string& bytes :
       {stl, "\xFF\xFE" + stl, std::string(600, '\0'), std::string(1, '\0')}) {
    EXPECT_EQ(decoded(bytes), bytes);
  }
}

TEST(Text, ExcerptsEndBetweenCharacters) {
  const std::string start(58, 'a');
  EXPECT_EQ(excerpt(start + "出口"), "'" + start + "...'");
  EXPECT_EQ(excerpt("\xE9" + start + "bc"), "'é" + start + "b...'");
}

}  // namespace
}  // namespace headrace::test
