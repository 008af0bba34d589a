#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "picture/canvas.hpp"

namespace headrace::picture {

enum class Align : std::uint8_t { left, centre, right };

struct TextStyle {
  /// The height of a line, in pixels.
  float size = 17;
  Color color = soft_ink;
  Align align = Align::left;
  /// Longer text is cut short, with an ellipsis.
  double max_width = 1e9;
};

/// Draws one line of UTF-8 text, with the middle of its digits level with `anchor`.
void draw_text(Canvas& canvas, PixelPoint anchor, std::string_view text,
               const TextStyle& style = {});

double text_width(std::string_view text, const TextStyle& style = {});

/// `value` with the digits that tell it from a number `resolution` away.
std::string number_text(double value, double resolution);

/// As in "1 point" and "12,000 points".
std::string points_text(std::size_t count);

}  // namespace headrace::picture
