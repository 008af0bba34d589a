#include "picture/canvas.hpp"

#include <cmath>
#include <cstdlib>
#include <new>

#include <zlib.h>

namespace {

/// zlib makes smaller files than stb's own compressor. stb frees the result.
unsigned char* compress_with_zlib(unsigned char* data, int size, int* compressed_size, int) {
  uLongf capacity = compressBound(size);
  auto* compressed = static_cast<unsigned char*>(std::malloc(capacity));
  if (compressed == nullptr || compress(compressed, &capacity, data, size) != Z_OK) {
    std::free(compressed);
    return nullptr;
  }
  *compressed_size = static_cast<int>(capacity);
  return compressed;
}

}  // namespace

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS compress_with_zlib
#include <stb_image_write.h>

namespace headrace::picture {

Canvas::Canvas(int width, int height)
    : width_(width), height_(height), pixels_(width * height, paper) {}

void Canvas::blend(int x, int y, Color color, double opacity) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_ || !(opacity > 0)) return;
  Color& pixel = pixels_[y * width_ + x];
  pixel = mix(pixel, color, static_cast<float>(std::min(opacity, 1.0)));
}

void Canvas::fill(const Box& box, Color color) {
  for (int y = box.top; y < box.bottom(); ++y) {
    for (int x = box.left; x < box.right(); ++x) blend(x, y, color);
  }
}

void Canvas::frame(const Box& box, Color color) {
  for (const int y : {box.top - 1, box.bottom()}) fill({box.left - 1, y, box.width + 2, 1}, color);
  for (const int x : {box.left - 1, box.right()}) fill({x, box.top, 1, box.height}, color);
}

void Canvas::line(PixelPoint from, PixelPoint to, double width, Color color) {
  const double dx = to.x - from.x;
  const double dy = to.y - from.y;
  const double length_squared = dx * dx + dy * dy;
  if (!std::isfinite(length_squared)) return;
  const double reach = width / 2 + 0.5;
  const auto pixels_near = [&](double a, double b, double count) {
    return std::pair{static_cast<int>(std::clamp(std::min(a, b) - reach, 0.0, count)),
                     static_cast<int>(std::clamp(std::max(a, b) + reach + 1, 0.0, count))};
  };
  const auto [left, right] = pixels_near(from.x, to.x, width_);
  const auto [top, bottom] = pixels_near(from.y, to.y, height_);
  for (int y = top; y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      const double px = x + 0.5 - from.x;
      const double py = y + 0.5 - from.y;
      const double t = std::clamp((px * dx + py * dy) / std::max(length_squared, 1e-9), 0.0, 1.0);
      const double ex = px - t * dx;
      const double ey = py - t * dy;
      blend(x, y, color, reach - std::sqrt(ex * ex + ey * ey));
    }
  }
}

std::string Canvas::png() const {
  std::vector<unsigned char> channels;
  channels.reserve(3 * pixels_.size());
  for (const Color& pixel : pixels_) {
    for (const float channel : {pixel.r, pixel.g, pixel.b}) {
      channels.push_back(std::lrint(255 * std::clamp(channel, 0.0F, 1.0F)));
    }
  }
  std::string file;
  const auto append = [](void* context, void* bytes, int size) {
    static_cast<std::string*>(context)->append(static_cast<const char*>(bytes), size);
  };
  if (stbi_write_png_to_func(append, &file, width_, height_, 3, channels.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  return file;
}

}  // namespace headrace::picture
