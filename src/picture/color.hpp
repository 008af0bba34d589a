#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

namespace headrace::picture {

/// sRGB, each channel from 0 to 1.
struct Color {
  float r = 0, g = 0, b = 0;
};

constexpr Color rgb(std::uint32_t hex) {
  return {static_cast<float>(hex >> 16) / 255, static_cast<float>(hex >> 8 & 255) / 255,
          static_cast<float>(hex & 255) / 255};
}

constexpr Color mix(Color from, Color to, float fraction) {
  return {from.r + (to.r - from.r) * fraction, from.g + (to.g - from.g) * fraction,
          from.b + (to.b - from.b) * fraction};
}

inline constexpr Color paper = rgb(0xffffff);
inline constexpr Color ink = rgb(0x1c2330);
inline constexpr Color soft_ink = rgb(0x5d6778);
inline constexpr Color rule = rgb(0xd3d8e0);
inline constexpr Color neutral = rgb(0xb4bcc8);
inline constexpr std::array part_colors{rgb(0x6fa3d8), rgb(0xf2a04b), rgb(0x6dbb7a),
                                        rgb(0xe56b6b), rgb(0xa98bd3), rgb(0xefd45c),
                                        rgb(0x62c6c4), rgb(0xee9fc4), rgb(0xb08968)};

/// The least and the greatest of some numbers.
struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  double size() const { return high - low; }
  double middle() const { return (low + high) / 2; }
  double at(double fraction) const { return low + fraction * size(); }
  double fraction_of(double value) const { return (value - low) / size(); }
  /// The range grown by `fraction` of its size at each end. An empty range or a point gets a size.
  Range padded(double fraction) const;
};

/// A colour map. Where the sign matters it is diverging, from blue below zero through white to
/// red above it, and each side uses its whole ramp.
class ColorScale {
 public:
  ColorScale(Range values, bool sign_matters);

  const Range& range() const { return range_; }
  bool has_two_sides() const { return diverging_ && range_.low < 0 && range_.high > 0; }
  /// Grey for a NaN.
  Color operator()(double value) const;

 private:
  Range range_;
  bool diverging_;
};

}  // namespace headrace::picture
