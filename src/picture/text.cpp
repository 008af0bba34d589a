#include "picture/text.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/text.hpp"

#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#include <stb_truetype.h>

namespace headrace::picture {
namespace {

constexpr unsigned char font_file[] =
#include "font_bytes.inc"
    ;

/// The font at one size.
class Font {
 public:
  explicit Font(float size) {
    stbtt_InitFont(&info_, font_file, 0);
    scale_ = stbtt_ScaleForPixelHeight(&info_, size);
  }

  double advance(char32_t character) const {
    int units = 0;
    stbtt_GetCodepointHMetrics(&info_, character, &units, nullptr);
    return static_cast<float>(units) * scale_;
  }

  double width(std::u32string_view line) const {
    double sum = 0;
    for (const char32_t character : line) sum += advance(character);
    return sum;
  }

  void draw(Canvas& canvas, char32_t character, double x, int baseline, Color color) const {
    const int column = static_cast<int>(std::floor(x));
    Box box;
    unsigned char* coverage =
        stbtt_GetCodepointBitmapSubpixel(&info_, scale_, scale_, static_cast<float>(x - column), 0,
                                         character, &box.width, &box.height, &box.left, &box.top);
    for (int i = 0; coverage != nullptr && i < box.width * box.height; ++i) {
      canvas.blend(column + box.left + i % box.width, baseline + box.top + i / box.width, color,
                   coverage[i] / 255.0);
    }
    stbtt_FreeBitmap(coverage, nullptr);
  }

 private:
  stbtt_fontinfo info_{};
  float scale_ = 0;
};

std::u32string fitted_line(std::string_view text, const Font& font, double max_width) {
  std::u32string line = code_points(text);
  if (font.width(line) <= max_width) return line;
  double used = font.advance(U'…');
  std::size_t kept = 0;
  while ((used += font.advance(line[kept])) <= max_width) ++kept;
  return line.substr(0, kept) + U'…';
}

}  // namespace

void draw_text(Canvas& canvas, PixelPoint anchor, std::string_view text, const TextStyle& style) {
  const Font font(style.size);
  const std::u32string line = fitted_line(text, font, style.max_width);
  double x = anchor.x - font.width(line) * static_cast<int>(style.align) / 2;
  const auto baseline = static_cast<int>(std::lround(anchor.y + 0.31 * style.size));
  for (const char32_t character : line) {
    font.draw(canvas, character, x, baseline, style.color);
    x += font.advance(character);
  }
}

double text_width(std::string_view text, const TextStyle& style) {
  const Font font(style.size);
  return font.width(fitted_line(text, font, style.max_width));
}

std::string number_text(double value, double resolution) {
  if (std::abs(value) <= resolution / 2) return "0";
  const double leading = std::floor(std::log10(std::abs(value)));
  const double last = std::floor(std::log10(resolution) + 1e-9);
  const double whole_digits = leading < 6 ? leading + 1 : 1;  // 200 reads better than 2e+02.
  const double digits = std::clamp(std::max(leading - last + 1, whole_digits), 1.0, 15.0);
  return fmt::format("{}{:.{}g}", value < 0 ? "−" : "", std::abs(value), static_cast<int>(digits));
}

std::string points_text(std::size_t count) {
  return fmt::format("{} point{}", fmt::group_digits(count), count == 1 ? "" : "s");
}

}  // namespace headrace::picture
