#include "picture/scene.hpp"

#include <cmath>
#include <limits>

#include "base/columns.hpp"
#include "picture/text.hpp"

namespace headrace::picture {
namespace {

constexpr float nothing = -std::numeric_limits<float>::infinity();

/// The direction to the camera, for each axis that may face it.
constexpr std::array<Vec3d, 3> viewpoints{
    {{0.78, -0.46, 0.42}, {0.46, -0.78, 0.42}, {0.44, -0.69, 0.57}}};

Vec3d facing_viewer(const Vec3d& normal) { return normal.z < 0 ? -normal : normal; }

/// Lit from over the viewer's left shoulder, with a fill from the right and a soft highlight.
Color lit(Color color, const Vec3d& normal) {
  const double key = std::max(0.0, dot(normal, Vec3d{-0.42, -0.62, 0.66}));
  const double fill = std::max(0.0, dot(normal, Vec3d{0.6, 0.1, 0.79}));
  const double highlight = std::pow(std::max(0.0, dot(normal, Vec3d{-0.23, -0.34, 0.91})), 24);
  const auto brightness = static_cast<float>(0.46 + 0.46 * key + 0.24 * fill);
  return mix(mix(Color{}, color, brightness), paper, static_cast<float>(0.22 * highlight));
}

/// One pass of a separable box filter: sums along rows, and returns the result transposed.
std::vector<double> box_sums(const std::vector<double>& image, int width, int radius) {
  const int height = static_cast<int>(image.size()) / width;
  std::vector<double> sums(image.size());
  for (int y = 0; y < height; ++y) {
    double sum = 0;
    for (int x = -radius; x < width; ++x) {
      if (x + radius < width) sum += image[y * width + x + radius];
      if (x > radius) sum -= image[y * width + x - radius - 1];
      if (x >= 0) sums[x * height + y] = sum;
    }
  }
  return sums;
}

}  // namespace

Scene::Scene(const Box& box, const Extent& extent, int facing)
    : box_(box),
      extent_(extent),
      toward_viewer_(normalized(viewpoints[facing], Vec3d{})),
      right_(normalized(cross(Vec3d{0, 0, 1}, toward_viewer_), Vec3d{})),
      down_(cross(right_, toward_viewer_)),
      width_(oversampling * box.width),
      height_(oversampling * box.height),
      fragments_(width_ * height_, {nothing, paper}) {
  PixelPoint size;
  for (int axis = 0; axis < 3; ++axis) {
    Vec3d edge{};
    edge[axis] = extent[axis].size();
    size = {size.x + std::abs(to_view(edge).x), size.y + std::abs(to_view(edge).y)};
  }
  scale_ = 0.95 * std::min(width_ / size.x, height_ / size.y);
}

Vec3d Scene::to_view(const Vec3d& direction) const {
  return {dot(direction, right_), dot(direction, down_), dot(direction, toward_viewer_)};
}

Vec3d Scene::project(const Vec3d& position) const {
  const Vec3d middle{extent_[0].middle(), extent_[1].middle(), extent_[2].middle()};
  return to_view(position - middle) * scale_ + Vec3d{width_ / 2.0, height_ / 2.0, 0};
}

PixelPoint Scene::to_pixel(const Vec3d& position) const {
  const Vec3d projected = project(position);
  return {box_.left + projected.x / oversampling, box_.top + projected.y / oversampling};
}

template <class Visit>
void Scene::for_fragments_near(const Vec3d& centre, double radius, const Visit& visit) {
  const auto index = [](double at, double count) {
    return static_cast<int>(std::clamp(at + 0.5, 0.0, count));
  };
  const int left = index(centre.x - radius, width_);
  const int right = index(centre.x + radius, width_);
  const int bottom = index(centre.y + radius, height_);
  for (int y = index(centre.y - radius, height_); y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      visit(x + 0.5 - centre.x, y + 0.5 - centre.y, fragments_[y * width_ + x]);
    }
  }
}

void Scene::add_disc(const Vec3d& centre, const Vec3d& normal, double radius, Color color) {
  const Vec3d at = project(centre);
  const Vec3d facing = facing_viewer(to_view(normal));
  const Color shade = lit(color, facing);
  const double reach = radius * scale_;
  const double steepness = 1 / std::max(facing.z, 0.05);
  // A disc that faces away would poke through the one in front of it along every outline.
  const bool faces_away = dot(normal, toward_viewer_) < 0;
  const double depth = at.z - (faces_away ? 2 * reach : 0);
  for_fragments_near(at, reach, [&](double dx, double dy, Fragment& fragment) {
    const double dz = -(facing.x * dx + facing.y * dy) * steepness;
    const double distance_squared = dx * dx + dy * dy + dz * dz;
    // Rims curl back, so that where discs overlap the closest wins and creases stay sharp.
    const auto nearness = static_cast<float>(depth + dz - distance_squared / reach);
    if (distance_squared <= reach * reach && nearness > fragment.nearness) {
      fragment = {nearness, shade};
    }
  });
}

void Scene::add_ball(const Vec3d& centre, const Vec3d& outward, double radius, Color color) {
  const Vec3d at = project(centre);
  const Vec3d bias = facing_viewer(to_view(outward)) * 1.5;
  const double reach = radius * scale_;
  for_fragments_near(at, reach, [&](double dx, double dy, Fragment& fragment) {
    const double dz_squared = reach * reach - dx * dx - dy * dy;
    if (dz_squared < 0) return;
    const Vec3d offset{dx, dy, std::sqrt(dz_squared)};
    const auto nearness = static_cast<float>(at.z + offset.z);
    if (nearness <= fragment.nearness) return;
    fragment = {nearness, lit(color, normalized(offset * (1 / reach) + bias, Vec3d{0, 0, 1}))};
  });
}

void Scene::add_line(const Vec3d& from, const Vec3d& to, Color color) {
  const double steps = std::ceil(2 * length(to - from) * scale_) + 1;
  for (int i = 0; i <= steps; ++i) {
    const Vec3d at = project(from + (to - from) * (i / steps));
    for_fragments_near(at, 1, [&](double, double, Fragment& fragment) {
      if (at.z > fragment.nearness) fragment = {static_cast<float>(at.z), color};
    });
  }
}

/// Screen-space ambient occlusion, from 0 to 1: how far a fragment lies behind its neighbours.
std::vector<float> Scene::ambient_occlusion() const {
  constexpr int radius = 5 * oversampling;
  std::vector<double> sums(fragments_.size());
  std::vector<double> counts(fragments_.size());
  for (std::size_t i = 0; i < fragments_.size(); ++i) {
    if (fragments_[i].nearness == nothing) continue;
    sums[i] = fragments_[i].nearness;
    counts[i] = 1;
  }
  for (const int row_length : {width_, height_, width_, height_}) {
    sums = box_sums(sums, row_length, radius);
    counts = box_sums(counts, row_length, radius);
  }
  std::vector<float> darkening(fragments_.size());
  for (std::size_t i = 0; i < fragments_.size(); ++i) {
    if (fragments_[i].nearness == nothing) continue;
    const double behind = std::max(0.0, sums[i] / counts[i] - fragments_[i].nearness);
    darkening[i] = static_cast<float>(0.42 * behind / (behind + 3 * radius));
  }
  return darkening;
}

void Scene::draw_backdrop(Canvas& canvas) const {
  Vec3d far_corner{};
  std::array<Vec3d, 3> edges{};
  for (int axis = 0; axis < 3; ++axis) {
    const bool from_low = toward_viewer_[axis] > 0;
    far_corner[axis] = from_low ? extent_[axis].low : extent_[axis].high;
    edges[axis][axis] = from_low ? extent_[axis].size() : -extent_[axis].size();
  }
  const PixelPoint origin{box_.left + 34.0, box_.bottom() - 22.0};
  for (int axis = 0; axis < 3; ++axis) {
    for (const Vec3d& shift : {Vec3d{}, edges[(axis + 1) % 3], edges[(axis + 2) % 3]}) {
      canvas.line(to_pixel(far_corner + shift), to_pixel(far_corner + shift + edges[axis]), 1,
                  rule);
    }
    Vec3d unit{};
    unit[axis] = 1;
    const Vec3d arrow = to_view(unit) * 32.0;
    const double beyond = 1 + 10 / std::hypot(arrow.x, arrow.y);
    canvas.line(origin, {origin.x + arrow.x, origin.y + arrow.y}, 1.3, soft_ink);
    draw_text(canvas, {origin.x + beyond * arrow.x, origin.y + beyond * arrow.y - 1},
              axis_names[axis], {.align = Align::centre});
  }
}

void Scene::draw(Canvas& canvas) const {
  draw_backdrop(canvas);
  const std::vector<float> darkening = ambient_occlusion();
  for (int y = 0; y < box_.height; ++y) {
    for (int x = 0; x < box_.width; ++x) {
      Color mean;
      float covered = 0;
      for (int k = 0; k < oversampling * oversampling; ++k) {
        const int row = oversampling * y + k / oversampling;
        const int i = row * width_ + oversampling * x + k % oversampling;
        if (fragments_[i].nearness == nothing) continue;
        mean = mix(mean, mix(fragments_[i].color, ink, darkening[i]), 1 / ++covered);
      }
      canvas.blend(box_.left + x, box_.top + y, mean, covered / (oversampling * oversampling));
    }
  }
}

}  // namespace headrace::picture
