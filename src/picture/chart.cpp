#include "picture/chart.hpp"

#include <cmath>
#include <utility>

#include "picture/text.hpp"

namespace headrace::picture {
namespace {

constexpr int tick_length = 5;
constexpr TextStyle centred{.align = Align::centre};
constexpr TextStyle axis_name{.size = 19, .color = ink, .align = Align::centre, .max_width = 140};

struct Tick {
  double fraction;
  std::string label;
};

/// Round numbers in `range`, as many as can be read along `pixels`.
std::vector<Tick> ticks_of(const Range& range, int pixels) {
  const double spacing = 44 + text_width(number_text(range.low, range.size() / 5));
  const double step = round_step(range.size(), std::max(2.5, pixels / spacing));
  const double first = std::ceil(range.low / step);
  std::vector<Tick> ticks;
  for (int i = 0; (first + i) * step <= range.high; ++i) {
    const double value = (first + i) * step;
    ticks.push_back({range.fraction_of(value), number_text(value, step)});
  }
  return ticks;
}

void draw_tick_below(Canvas& canvas, const Box& box, const Tick& tick) {
  const int x = box.left + static_cast<int>(std::lround(tick.fraction * (box.width - 1)));
  canvas.fill({x, box.bottom(), 1, tick_length}, soft_ink);
  draw_text(canvas, {x + 0.5, box.bottom() + 17.0}, tick.label, centred);
}

/// A colour bar for `range`, labelled at both ends and at the round numbers that have room.
void draw_ramp(Canvas& canvas, const Box& bar, const ColorScale& scale, const Range& range) {
  for (int i = 0; i < bar.width; ++i) {
    canvas.fill({bar.left + i, bar.top, 1, bar.height}, scale(range.at((i + 0.5) / bar.width)));
  }
  const std::array<Tick, 2> ends{{{0, number_text(range.low, range.size() / 100)},
                                  {1, number_text(range.high, range.size() / 100)}}};
  for (const Tick& end : ends) draw_tick_below(canvas, bar, end);
  for (const Tick& tick : ticks_of(range, bar.width)) {
    const bool has_room = std::ranges::all_of(ends, [&](const Tick& end) {
      const double needed = (text_width(tick.label) + text_width(end.label)) / 2 + 10;
      return std::abs(tick.fraction - end.fraction) * bar.width > needed;
    });
    if (has_room) draw_tick_below(canvas, bar, tick);
  }
}

}  // namespace

void draw_marker(Canvas& canvas, PixelPoint pixel, double radius, Color color) {
  canvas.dot(pixel, radius, mix(color, ink, 0.35F));
  canvas.dot(pixel, radius - 0.6, color);
}

double round_step(double size, double parts) {
  const double power = std::pow(10, std::floor(std::log10(size / parts)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power * parts >= size) return factor * power;
  }
  return 10 * power;
}

void Panel::draw_title(std::string_view title, std::string_view subtitle) const {
  const double x = legend_box().left;
  const double room = legend_box().width;
  draw_text(canvas_, {x, 38}, title, {.size = 27, .color = ink, .max_width = room});
  draw_text(canvas_, {x, 68}, subtitle, {.max_width = room});
}

void Panel::draw_color_bar(const ColorScale& scale, std::string_view name) const {
  TextStyle style = axis_name;
  style.align = Align::left;
  const int indent = static_cast<int>(text_width(name, style)) + 24;
  const Box bar{legend_box().left + indent, legend_box().top + 10, legend_box().width - indent - 16,
                16};
  draw_text(canvas_, {static_cast<double>(legend_box().left), bar.middle().y}, name, style);

  // Each sign gets half of the bar, as it gets half of the colours.
  const Range& range = scale.range();
  if (scale.has_two_sides()) {
    const int half = bar.width / 2;
    draw_ramp(canvas_, {bar.left, bar.top, half + 1, bar.height}, scale, {range.low, 0});
    draw_ramp(canvas_, {bar.left + half, bar.top, bar.width - half, bar.height}, scale,
              {0, range.high});
  } else {
    draw_ramp(canvas_, bar, scale, range);
  }
  canvas_.frame(bar, soft_ink);
}

void Panel::draw_legend(const std::vector<Swatch>& swatches) const {
  constexpr double swatch_width = 20;
  constexpr double gap = 16;
  const double per_row = std::ceil(static_cast<double>(swatches.size()) / 3);
  const TextStyle style{.color = ink,
                        .max_width = legend_box().width / per_row - swatch_width - gap};
  PixelPoint next{static_cast<double>(legend_box().left), legend_box().top + 12.0};
  for (const Swatch& swatch : swatches) {
    const double needed = swatch_width + text_width(swatch.name, style);
    if (next.x + needed > legend_box().right())
      next = {static_cast<double>(legend_box().left), next.y + 23};
    canvas_.dot({next.x + 7, next.y}, 7, swatch.color);
    draw_text(canvas_, {next.x + swatch_width, next.y}, swatch.name, style);
    next.x += needed + gap;
  }
}

Plot::Plot(const Panel& panel, Axis across, Axis up, Aspect aspect)
    : canvas_(panel.canvas()), across_(std::move(across)), up_(std::move(up)) {
  const Box drawing = panel.drawing();
  const double label_width = text_width(number_text(-up_.range.high, up_.range.size() / 20));
  const int indent = std::max(64, static_cast<int>(label_width) + 20);
  const Box room{drawing.left + indent, drawing.top + 28, drawing.width - indent - 30,
                 drawing.height - 64};
  box_ = room;
  if (aspect == Aspect::free) return;

  const double scale = std::min(room.width / across_.range.size(), room.height / up_.range.size());
  const auto fit = [&](Range& range) {
    const int pixels = std::max(120, static_cast<int>(range.size() * scale));
    range = {range.middle() - pixels / scale / 2, range.middle() + pixels / scale / 2};
    return pixels;
  };
  box_.width = fit(across_.range);
  box_.height = fit(up_.range);
  box_.left += (room.width - box_.width) / 2;
  box_.top += (room.height - box_.height) / 2;
}

PixelPoint Plot::to_pixel(double across, double up) const {
  return {box_.left + across_.range.fraction_of(across) * box_.width,
          box_.bottom() - up_.range.fraction_of(up) * box_.height};
}

void Plot::draw_axes() const {
  canvas_.frame(box_, soft_ink);
  for (const Tick& tick : ticks_of(across_.range, box_.width)) draw_tick_below(canvas_, box_, tick);
  for (const Tick& tick : ticks_of(up_.range, box_.height)) {
    const int y =
        box_.bottom() - 1 - static_cast<int>(std::lround(tick.fraction * (box_.height - 1)));
    canvas_.fill({box_.left - tick_length, y, tick_length, 1}, soft_ink);
    draw_text(canvas_, {box_.left - 10.0, y + 0.5}, tick.label, {.align = Align::right});
  }
  draw_text(canvas_, {box_.right() + 16.0, box_.bottom() - 4.0}, across_.name, axis_name);
  draw_text(canvas_, {box_.left + 0.0, box_.top - 18.0}, up_.name, axis_name);
}

}  // namespace headrace::picture
