#include <fmt/format.h>

#include "picture/text.hpp"
#include "picture/views.hpp"

namespace headrace::picture {
namespace {

Plot::Axis position_axis(const Subject& subject) {
  return {subject.cloud.axis_names[0], subject.extent[0].padded(0.04)};
}

}  // namespace

void draw_profile(const Subject& subject, const Panel& panel) {
  const Cloud& cloud = subject.cloud;
  const Plot::Axis across = position_axis(subject);
  constexpr int steps = 500;
  std::vector<Vec3d> positions;
  for (int i = 0; i <= steps && cloud.has_sdf(); ++i) {
    positions.push_back({across.range.at(static_cast<double>(i) / steps), 0, 0});
  }
  const std::vector<double> field = subject.field_at(positions);
  const ColorScale scale = cloud.color_scale();
  Range values = scale.range();
  for (const double value : field) values.include(value);

  const Plot plot(panel, across, {cloud.value_name, values.padded(0.05)}, Plot::Aspect::free);
  for (std::size_t i = 1; i < field.size(); ++i) {
    panel.canvas().line(plot.to_pixel(positions[i - 1].x, field[i - 1]),
                        plot.to_pixel(positions[i].x, field[i]), 1.2, soft_ink);
  }
  const std::size_t count = std::min<std::size_t>(cloud.points.size(), 12'000);
  for (const CloudPoint& point : std::span(cloud.points).first(count)) {
    draw_marker(panel.canvas(), plot.to_pixel(point.position.x, point.value), 3.5,
                scale(point.value));
  }
  plot.draw_axes();
  const bool one_of_many = !field.empty() && !subject.parameters_text.empty();
  panel.draw_title(
      points_text(cloud.count) + (one_of_many ? "; line" + subject.parameters_text : ""),
      subject.ranges_text(cloud.extent));
  panel.draw_color_bar(scale, cloud.value_name);
}

void draw_histogram(const Subject& subject, const Panel& panel) {
  const Cloud& cloud = subject.cloud;
  constexpr int bins = 40;
  const Range range = cloud.extent[0].size() > 0 ? cloud.extent[0] : subject.extent[0];
  std::array<double, bins> percent{};
  for (const CloudPoint& point : cloud.points) {
    const int bin =
        std::min(bins - 1, static_cast<int>(range.fraction_of(point.position.x) * bins));
    percent[bin] += 100.0 / static_cast<double>(cloud.points.size());
  }
  const Plot plot(panel, position_axis(subject), {"%", {0, 1.1 * std::ranges::max(percent)}},
                  Plot::Aspect::free);
  for (int bin = 0; bin < bins; ++bin) {
    const PixelPoint corner =
        plot.to_pixel(range.at(static_cast<double>(bin) / bins), percent[bin]);
    const auto left = static_cast<int>(corner.x);
    const auto right = static_cast<int>(plot.to_pixel(range.at((bin + 1.0) / bins), 0).x);
    const auto top = static_cast<int>(corner.y);
    panel.canvas().fill({left, top, std::max(1, right - left - 1), plot.box().bottom() - top},
                        part_colors.front());
  }
  plot.draw_axes();
  panel.draw_title("Density", fmt::format("The share of the points in each of {} bins", bins));
}

}  // namespace headrace::picture
