#pragma once

#include <string>
#include <vector>

#include "picture/color.hpp"

namespace headrace::picture {

/// A position in pixels from the top left corner. Pixel (0, 0) has its centre at (0.5, 0.5).
struct PixelPoint {
  double x = 0, y = 0;
};

/// A rectangle of whole pixels.
struct Box {
  int left = 0, top = 0, width = 0, height = 0;

  int right() const { return left + width; }
  int bottom() const { return top + height; }
  PixelPoint middle() const { return {left + width / 2.0, top + height / 2.0}; }
};

/// An RGB image with antialiased drawing, which is clipped to the image.
class Canvas {
 public:
  Canvas(int width, int height);

  void blend(int x, int y, Color color, double opacity = 1);
  void fill(const Box& box, Color color);
  /// A line of one pixel just outside `box`.
  void frame(const Box& box, Color color);
  /// A line with round caps.
  void line(PixelPoint from, PixelPoint to, double width, Color color);
  void dot(PixelPoint centre, double radius, Color color) {
    line(centre, centre, 2 * radius, color);
  }

  /// The bytes of a PNG file.
  std::string png() const;

 private:
  int width_;
  int height_;
  std::vector<Color> pixels_;
};

}  // namespace headrace::picture
