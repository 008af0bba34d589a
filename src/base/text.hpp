#pragma once

#include <string>
#include <string_view>

namespace headrace {

void append_utf8(std::string& text, char32_t code);

/// `text` itself if it is valid UTF-8, else its bytes read as Windows-1252, which extends Latin-1.
std::string to_utf8(std::string_view text);

/// A JSON string, quotes included. It holds no control code, so a terminal may show it.
std::string json_string(std::string_view text);

/// `text` with its control codes spelled out, for a message.
std::string printable(std::string_view text);

/// The start of `text`, printable and in quotes.
std::string excerpt(std::string_view text);

}  // namespace headrace
