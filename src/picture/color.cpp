#include "picture/color.hpp"

#include <cmath>

namespace headrace::picture {
namespace {

using Ramp = std::array<Color, 5>;

constexpr Ramp warm{rgb(0xfdf1d6), rgb(0xfcc879), rgb(0xf59344), rgb(0xde5433), rgb(0xa81e35)};
constexpr Ramp cool{rgb(0xdfedf8), rgb(0xb0d3ec), rgb(0x85b7de), rgb(0x6099cd), rgb(0x3f74b5)};
constexpr Ramp plain{rgb(0x27258f), rgb(0x6f2aa8), rgb(0xb83a8b), rgb(0xe5685d), rgb(0xf99e32)};

Color along(const Ramp& ramp, double fraction) {
  const double position = std::clamp(fraction, 0.0, 1.0) * (ramp.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(position), ramp.size() - 2);
  return mix(ramp[stop], ramp[stop + 1], static_cast<float>(position - stop));
}

}  // namespace

Range Range::padded(double fraction) const {
  if (low > high) return {-1, 1};
  const double magnitude = std::max(std::abs(low), std::abs(high));
  if (magnitude < 1e-100) return {-1, 1};
  const double margin = size() > 1e-13 * magnitude ? fraction * size() : magnitude / 10;
  return {low - margin, high + margin};
}

ColorScale::ColorScale(Range values, bool sign_matters) : diverging_(sign_matters) {
  if (diverging_) {
    values.include(0);
    // A side that is only rounding error gets no ramp.
    const double noise = 1e-6 * values.size();
    values = {values.low < -noise ? values.low : 0, values.high > noise ? values.high : 0};
  }
  range_ = values.padded(0);
}

Color ColorScale::operator()(double value) const {
  if (std::isnan(value)) return neutral;
  if (!diverging_) return along(plain, range_.fraction_of(value));
  value = std::clamp(value, range_.low, range_.high);
  if (value > 0) return along(warm, value / range_.high);
  if (value < 0) return along(cool, value / range_.low);
  return range_.high > 0 ? warm.front() : cool.front();
}

}  // namespace headrace::picture
