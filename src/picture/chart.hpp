#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "picture/canvas.hpp"

namespace headrace::picture {

/// One of the picture's side-by-side panels: a title, a drawing, and a legend or colour bar.
class Panel {
 public:
  static constexpr int width = 620;
  static constexpr int height = 730;

  Panel(Canvas& canvas, int index) : canvas_(canvas), left_(index * width) {}

  Canvas& canvas() const { return canvas_; }
  Box drawing() const { return {left_ + 20, 92, width - 40, 540}; }

  void draw_title(std::string_view title, std::string_view subtitle) const;
  void draw_color_bar(const ColorScale& scale, std::string_view name) const;

  struct Swatch {
    std::string name;
    Color color;
  };
  /// The legend has room for ten swatches.
  void draw_legend(const std::vector<Swatch>& swatches) const;

 private:
  Box legend_box() const { return {left_ + 36, 648, width - 72, 72}; }

  Canvas& canvas_;
  int left_;
};

/// A dot with a darker rim, without which the palest colours would not show.
void draw_marker(Canvas& canvas, PixelPoint pixel, double radius, Color color);

/// A round number, 1, 2 or 5 times a power of ten, that cuts `size` into at most `parts`.
double round_step(double size, double parts);

/// A pair of axes in a panel.
class Plot {
 public:
  struct Axis {
    std::string name;
    Range range;
  };
  enum class Aspect : std::uint8_t { free, equal };

  Plot(const Panel& panel, Axis across, Axis up, Aspect aspect);

  const Box& box() const { return box_; }
  const Range& across() const { return across_.range; }
  const Range& up() const { return up_.range; }
  PixelPoint to_pixel(double across, double up) const;
  void draw_axes() const;

 private:
  Canvas& canvas_;
  Axis across_;
  Axis up_;
  Box box_;
};

}  // namespace headrace::picture
