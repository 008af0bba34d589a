// The views that are drawn on a pair of axes.

#include <cmath>

#include <fmt/format.h>

#include "picture/text.hpp"
#include "picture/views.hpp"

namespace headrace::picture {
namespace {

Plot::Axis position_axis(const Subject& subject, int axis) {
  return {subject.cloud.axis_names[axis], subject.extent[axis].padded(0.04)};
}

Plot plot_of_cut(const Subject& subject, const Panel& panel) {
  return {panel, position_axis(subject, subject.cut.across()),
          position_axis(subject, subject.cut.up()), Plot::Aspect::equal};
}

PixelPoint to_pixel(const Vec3d& position, const Cut& cut, const Plot& plot) {
  return plot.to_pixel(position[cut.across()], position[cut.up()]);
}

/// The points nearest the cut.
struct Slab {
  std::vector<CloudPoint> points;
  /// Zero if the points lie in the plane, up to rounding.
  double half_thickness = 0;
  /// False if some of the points within the slab were left out.
  bool complete = true;
};

/// The thinnest slab that holds `wanted` points. It reaches at most 1/25 of the depth from the cut,
/// unless it would then hold fewer than 50.
Slab slab_of(const Subject& subject, std::size_t wanted) {
  const std::vector<CloudPoint>& points = subject.cloud.points;
  const double depth = subject.extent[subject.cut.normal].size();
  std::vector<double> distances;
  distances.reserve(points.size());
  for (const CloudPoint& point : points) {
    const double distance = std::abs(subject.cut.height_of(point.position));
    distances.push_back(distance < 1e-6 * depth ? 0 : distance);
  }
  std::vector<double> ranked = distances;
  const auto distance_holding = [&](std::size_t count) {
    const auto last = ranked.begin() + std::min(count, ranked.size()) - 1;
    std::ranges::nth_element(ranked, last);
    return *last;
  };
  Slab slab;
  slab.half_thickness =
      std::max(distance_holding(50), std::min(distance_holding(wanted), depth / 25));
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (distances[i] <= slab.half_thickness) slab.points.push_back(points[i]);
  }
  const std::size_t most = std::max<std::size_t>(wanted, 5000);
  slab.complete = slab.points.size() <= most && points.size() == subject.cloud.count;
  slab.points.resize(std::min(most, slab.points.size()));
  return slab;
}

/// The shape's field at the middle of each of the plot's pixels, row by row from the top.
std::vector<double> field_over(const Plot& plot, const Subject& subject) {
  const Box& box = plot.box();
  std::vector<Vec3d> positions;
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      positions.push_back(subject.cut.point(plot.across().at((x + 0.5) / box.width),
                                            plot.up().at(1 - (y + 0.5) / box.height)));
    }
  }
  return subject.field_at(positions);
}

/// Draws the field in colour, its zero contour in ink, and fainter contours at even steps.
void draw_field(const std::vector<double>& field, const ColorScale& scale, const Box& box,
                Canvas& canvas) {
  const double step = round_step(scale.range().size(), 24);
  const auto at = [&](int x, int y) {
    return field[std::clamp(y, 0, box.height - 1) * box.width + std::clamp(x, 0, box.width - 1)];
  };
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      const double value = at(x, y);
      const double per_pixel =
          std::hypot(at(x + 1, y) - at(x - 1, y), at(x, y + 1) - at(x, y - 1)) / 2;
      canvas.blend(box.left + x, box.top + y, scale(value));
      if (per_pixel < 1e-5 * step) continue;  // Along a flat face, contours would trace rounding.
      const double to_contour = std::abs(std::remainder(value, step)) / per_pixel;
      canvas.blend(box.left + x, box.top + y, paper, 0.4 * (1 - to_contour));
      canvas.blend(box.left + x, box.top + y, ink, 1.1 - std::abs(value) / per_pixel);
    }
  }
}

/// A short line along the outward normal of some of the points.
void draw_normals(std::span<const CloudPoint> points, const Cut& cut, const Plot& plot,
                  Canvas& canvas) {
  constexpr double pixels = 12;
  for (const CloudPoint& point : points.first(std::min<std::size_t>(points.size(), 250))) {
    const PixelPoint foot = to_pixel(point.position, cut, plot);
    const PixelPoint tip{foot.x + pixels * point.outward[cut.across()],
                         foot.y - pixels * point.outward[cut.up()]};
    canvas.line(foot, tip, 0.9, soft_ink);
  }
}

void draw_cut_title(const Subject& subject, const Slab& slab, const Panel& panel) {
  const Cloud& cloud = subject.cloud;
  const std::string shown = points_text(slab.points.size());
  if (cloud.dims() == 2) {
    const std::string note = slab.complete ? "" : fmt::format("    {} drawn", shown);
    panel.draw_title(points_text(cloud.count), subject.ranges_text(cloud.extent) + note);
    return;
  }
  const Cut& cut = subject.cut;
  const double reach = slab.half_thickness;
  const std::string where =
      reach > 0 ? fmt::format("within {} of it", number_text(reach, reach / 10)) : "in it";
  panel.draw_title(fmt::format("Cut at {} = {}", cloud.axis_names[cut.normal],
                               number_text(cut.position, subject.extent[cut.normal].size() / 500)),
                   fmt::format("{}{} {}{}", shown, slab.complete ? "" : " of those", where,
                               cloud.has_normals ? ", some with normals" : ""));
}

}  // namespace

void draw_outline(const Subject& subject, const Panel& panel) {
  const Plot plot = plot_of_cut(subject, panel);
  std::vector<Panel::Swatch> legend;
  for (const ColoredPart& part : subject.colored_parts()) {
    const auto [points, length] = subject.boundary_of(part, 8192);
    if (length > 0 && !part.names.empty()) legend.push_back(part.swatch);
    for (const CloudPoint& point : points) {
      panel.canvas().dot(to_pixel(point.position, subject.cut, plot), 1.6, part.swatch.color);
    }
  }
  plot.draw_axes();
  panel.draw_title("Shape" + subject.parameters_text, subject.ranges_text(subject.shape_extent));
  panel.draw_legend(legend);
}

void draw_cut(const Subject& subject, const Panel& panel) {
  const Cloud& cloud = subject.cloud;
  Canvas& canvas = panel.canvas();
  const Plot plot = plot_of_cut(subject, panel);
  const std::vector<double> field = field_over(plot, subject);
  // On a surface, a thick slab would smear the outline.
  const std::size_t wanted = cloud.has_normals ? 500 : (field.empty() ? 12'000 : 2'000);
  const Slab slab = slab_of(subject, wanted);

  Range field_values;
  for (const double value : field) field_values.include(value);
  const ColorScale scale = field.empty() ? cloud.color_scale() : ColorScale(field_values, true);
  if (!field.empty()) draw_field(field, scale, plot.box(), canvas);
  if (cloud.has_normals) draw_normals(slab.points, subject.cut, plot, canvas);

  const double room = plot.box().width * plot.box().height;
  const double radius = std::clamp(0.4 * std::sqrt(room / slab.points.size()), 1.8, 4.0);
  for (const CloudPoint& point : slab.points) {
    const PixelPoint pixel = to_pixel(point.position, subject.cut, plot);
    if (field.empty()) {
      draw_marker(canvas, pixel, radius, scale(point.value));
    } else {
      canvas.dot(pixel, slab.points.size() > 400 ? 1.15 : 1.7, ink);
    }
  }
  plot.draw_axes();
  draw_cut_title(subject, slab, panel);
  const char* field_name = subject.parameters_text.empty() ? "sdf" : "typical sdf";
  panel.draw_color_bar(scale, field.empty() ? cloud.value_name : field_name);
}

void draw_profile(const Subject& subject, const Panel& panel) {
  const Cloud& cloud = subject.cloud;
  const Plot::Axis across = position_axis(subject, 0);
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
  const Plot plot(panel, position_axis(subject, 0), {"%", {0, 1.1 * std::ranges::max(percent)}},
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
