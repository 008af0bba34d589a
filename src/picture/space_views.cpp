#include <cmath>

#include "picture/scene.hpp"
#include "picture/text.hpp"
#include "picture/views.hpp"

namespace headrace::picture {
namespace {

constexpr double discs_per_pixel = 2;
constexpr double most_discs = 3e6;
constexpr std::int64_t discs_at_once = 1 << 17;
constexpr std::size_t most_balls = 150'000;
constexpr Color clay = rgb(0xd9d6d0);

void add_cut_outline(const Subject& subject, Scene& scene) {
  const Cut& cut = subject.cut;
  const Range& across = subject.extent[cut.across()];
  const Range& up = subject.extent[cut.up()];
  for (const double end : {0, 1}) {
    scene.add_line(cut.point(across.low, up.at(end)), cut.point(across.high, up.at(end)), soft_ink);
    scene.add_line(cut.point(across.at(end), up.low), cut.point(across.at(end), up.high), soft_ink);
  }
}

/// Covers each part with discs, and returns the swatches of those that have a name and an area.
std::vector<Panel::Swatch> add_shape(const Subject& subject, const std::vector<ColoredPart>& parts,
                                     Scene& scene) {
  const double area_per_disc = std::max(std::pow(scene.pixel_size(), 2) / discs_per_pixel,
                                        subject.boundary_area() / most_discs);
  const double radius = 1.7 * std::sqrt(area_per_disc);  // Leaves one spot in 9,000 uncovered.

  std::vector<Panel::Swatch> legend;
  for (const ColoredPart& part : parts) {
    const double area = subject.boundary_area(part);
    if (area <= 0) continue;
    if (!part.names.empty()) legend.push_back(part.swatch);
    for (auto left = std::llround(area / area_per_disc); left > 0; left -= discs_at_once) {
      const auto count = std::min<std::int64_t>(left, discs_at_once);
      const std::vector<CloudPoint> points = subject.boundary_of(part, count, left).first;
      for (const CloudPoint& point : points) {
        scene.add_disc(point.position, point.outward, radius, part.swatch.color);
      }
    }
  }
  return legend;
}

bool covers_the_surface(const Subject& subject) {
  return subject.cloud.has_normals && subject.cloud.total_area > 0.9 * subject.boundary_area();
}

/// Adds the points behind the cut. Points next to the cut are lit as a flat face, and deeper points
/// are paler, so that the section stands out.
void add_opened(std::span<const CloudPoint> points, const Subject& subject, double radius,
                Scene& scene) {
  const Cut& cut = subject.cut;
  const ColorScale scale = subject.cloud.color_scale();
  Vec3d face{};
  face[cut.normal] = std::copysign(1.0, scene.toward_viewer()[cut.normal]);
  const double face_depth = subject.extent[cut.normal].size() / 12;
  for (const CloudPoint& point : points) {
    const double depth = -cut.height_of(point.position) * face[cut.normal];
    if (depth < 0) continue;
    const Color color = scale(point.value);
    if (depth < face_depth) {
      scene.add_ball(point.position, face, radius, color);
    } else {
      const Vec3d outward = point.value > 0 ? point.outward : face;
      scene.add_ball(point.position, outward, radius, mix(color, paper, 0.35F));
    }
  }
}

}  // namespace

void draw_solid(const Subject& subject, const Panel& panel) {
  Scene scene(panel.drawing(), subject.extent, subject.cut.normal);
  panel.draw_legend(add_shape(subject, subject.colored_parts(), scene));
  add_cut_outline(subject, scene);
  scene.draw(panel.canvas());
  panel.draw_title("Shape" + subject.parameters_text, subject.ranges_text(subject.shape_extent));
}

void draw_points_in_space(const Subject& subject, const Panel& panel) {
  const Cloud& cloud = subject.cloud;
  Scene scene(panel.drawing(), subject.extent, subject.cut.normal);
  const ColorScale scale = cloud.color_scale();
  const bool some_outside = cloud.has_sdf() && scale.range().low < 0;
  const bool all_outside = some_outside && !scale.has_two_sides();
  // The shape is drawn to hide the far points, which would clutter the near ones. It is left out if
  // it might hide every point, as when the points cover one part or the parameters vary.
  if (subject.shape && subject.parameters_text.empty() &&
      (all_outside || covers_the_surface(subject))) {
    add_shape(subject, {{{"", clay}, {}}}, scene);
  }

  const auto points = std::span(cloud.points).first(std::min(cloud.points.size(), most_balls));
  const double spread = cloud.has_normals ? 260 : 520;
  const double radius =
      std::clamp(spread / std::sqrt(points.size()), 1.2, 4.0) * scene.pixel_size();
  // Interior points are not cut open, so that they show the shape, unless another panel shows it.
  const bool opened = some_outside || (cloud.has_sdf() && subject.shape);
  if (opened) {
    add_opened(points, subject, radius, scene);
  } else {
    for (const CloudPoint& point : points) {
      scene.add_ball(point.position, point.outward, radius, scale(point.value));
    }
  }
  add_cut_outline(subject, scene);
  scene.draw(panel.canvas());
  panel.draw_title(points_text(cloud.count) + (opened ? ", opened at the cut" : ""),
                   subject.ranges_text(cloud.extent));
  panel.draw_color_bar(scale, cloud.value_name);
}

}  // namespace headrace::picture
