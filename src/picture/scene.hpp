#pragma once

#include <vector>

#include "picture/canvas.hpp"
#include "picture/cloud.hpp"

namespace headrace::picture {

/// An orthographic view with z up, drawn from discs (surface splats) and balls with a z-buffer.
class Scene {
 public:
  /// Fits `extent` into `box` of the canvas, with a good view of planes across the axis `facing`.
  Scene(const Box& box, const Extent& extent, int facing);

  const Vec3d& toward_viewer() const { return toward_viewer_; }

  /// The size of one of the canvas's pixels, in the scene's units.
  double pixel_size() const { return oversampling / scale_; }

  /// A surface splat, which is lit on both sides.
  void add_disc(const Vec3d& centre, const Vec3d& normal, double radius, Color color);
  /// If `outward` is not zero, the ball is lit mostly as a surface that faces that way would be.
  void add_ball(const Vec3d& centre, const Vec3d& outward, double radius, Color color);
  /// A depth-tested line.
  void add_line(const Vec3d& from, const Vec3d& to, Color color);

  /// Draws everything that was added, in front of the far faces of the bounding box.
  void draw(Canvas& canvas) const;

 private:
  static constexpr int oversampling = 2;

  struct Fragment {
    float nearness;
    Color color;
  };

  /// A direction in view space: right, down, and toward the viewer.
  Vec3d to_view(const Vec3d& direction) const;
  /// A position in screen space, in fragments from the top left corner of the box.
  Vec3d project(const Vec3d& position) const;
  PixelPoint to_pixel(const Vec3d& position) const;
  template <class Visit>
  void for_fragments_near(const Vec3d& centre, double radius, const Visit& visit);
  std::vector<float> ambient_occlusion() const;
  void draw_backdrop(Canvas& canvas) const;

  Box box_;
  Extent extent_;
  Vec3d toward_viewer_;
  Vec3d right_;
  Vec3d down_;
  int width_;
  int height_;
  double scale_ = 1;
  std::vector<Fragment> fragments_;
};

}  // namespace headrace::picture
