#pragma once

#include "simd/lanes/leaves.hpp"

// Fits a thin box around each of a vector of clusters, one cluster to a lane.
//
// A patch of a smooth surface fills an axis-aligned box to a depth like its width, but an oriented
// box only to a depth like the square of that. Deep inside a solid, where much of the surface is
// nearly equally far, this decides how many boxes a search must open.

namespace headrace::simd::HEADRACE_SIMD {

/// The least and greatest of some numbers in each lane.
struct Extent {
  HEADRACE_KERNEL void add(Floats value) {
    low = min(low, value);
    high = max(high, value);
  }

  Floats low{HUGE_VALF}, high{-HUGE_VALF};
};

/// Enough of each cluster's triangles to choose its axes and its origin by.
class ClusterSample {
 public:
  ClusterSample(const float* corners, const TriangleRange* clusters) {
    for (std::size_t lane = 0; lane < width; ++lane) {
      while (count_ < most && count_ < clusters[lane].count) count_ *= 2;
    }
    // Finding them all first lets their cache misses overlap.
    const float* sources[most][width];
    for (std::size_t lane = 0; lane < width; ++lane) {
      const auto [first, count] = clusters[lane];
      const std::size_t step = (std::size_t{count} << 16) / count_;
      for (std::size_t i = 0, last_block = ~0UL; i < count_; ++i) {
        const std::size_t triangle = first + ((i * step + step / 2) >> 16);
        const float* const block = corners + triangle / width * width * corner_fields;
        sources[i][lane] = block + triangle % width;
        if (triangle / width == last_block) continue;
        last_block = triangle / width;
        for (std::size_t f = 0; f < corner_fields; ++f) __builtin_prefetch(block + f * width, 0, 2);
      }
    }
    for (std::size_t lane = 0; lane < width; ++lane) {
      for (std::size_t i = 0; i < count_; ++i) {
        for (std::size_t f = 0; f < corner_fields; ++f)
          fields_[i][f][lane] = sources[i][lane][f * width];
      }
    }
    anchor_ = load_vec3(fields_[0][0]);
  }

  /// Unit axes at right angles. The last is the mean normal.
  void choose_axes(math::Frame<Floats>& frame) const {
    const Vec3<Doubles> z =
        normalized(to_doubles(normal_sum()), {Doubles(0), Doubles(0), Doubles(1)});
    const Vec3<Doubles> x = tightest_direction(z, longest_direction(z));
    frame.axes[0] = to_floats(x);
    frame.axes[1] = to_floats(cross(z, x));
    frame.axes[2] = to_floats(z);
  }

  /// The centroid that is nearest to the middle of the box.
  math::Vec3<Floats> origin(const math::Frame<Floats>& frame) const {
    Extent extents[3];
    for_corners([&](const Vec3<Floats>& p) {
      for (int axis = 0; axis < 3; ++axis) extents[axis].add(dot(frame.axes[axis], p));
    });
    const auto middle_on = [&](int axis) { return extents[axis].low + extents[axis].high; };
    const Vec3<Floats> middle =
        frame.vector_out({middle_on(0), middle_on(1), middle_on(2)}) * Floats(0.5);
    Vec3<Floats> nearest = corner(0, 0);
    Floats best(HUGE_VALF);
    for (std::size_t i = 0; i < count_; ++i) {
      const Vec3<Floats> centroid = (corner(i, 0) + corner(i, 1) + corner(i, 2)) * Floats(1.0 / 3);
      const Floats squared = dot(centroid - middle, centroid - middle);
      nearest = select(squared < best, centroid, nearest);
      best = min(best, squared);
    }
    return anchor_ + nearest;
  }

 private:
  template <class Real>
  using Vec3 = math::Vec3<Real>;
  static constexpr std::size_t most = 32;

  /// Relative to the anchor, so that small clusters lose no digits.
  HEADRACE_KERNEL Vec3<Floats> corner(std::size_t triangle, std::size_t k) const {
    return load_vec3(fields_[triangle][3 * k]) - anchor_;
  }
  template <class Visit>
  HEADRACE_KERNEL void for_corners(const Visit& visit) const {
    for (std::size_t i = 0; i < count_; ++i) {
      for (std::size_t k = 0; k < 3; ++k) visit(corner(i, k));
    }
  }

  /// Faces that oppose the others are turned round, as in a thin wall.
  Vec3<Floats> normal_sum() const {
    Vec3<Floats> sum{Floats(0), Floats(0), Floats(0)};
    for (std::size_t i = 0; i < count_; ++i) {
      const Vec3<Floats> normal = cross(corner(i, 1) - corner(i, 0), corner(i, 2) - corner(i, 0));
      sum = mul_add(normal, select(dot(normal, sum) < Floats(0), Floats(-1), Floats(1)), sum);
    }
    return sum;
  }

  /// The direction within the plane along which the corners spread most.
  Vec3<Doubles> longest_direction(const Vec3<Doubles>& normal) const {
    const Vec3<Doubles> u = perpendicular(normal);
    const Vec3<Doubles> v = cross(normal, u);
    Floats sum_x(0);
    Floats sum_y(0);
    Floats squares_apart(0);
    Floats products(0);
    for_corners([&, along = to_floats(u), across = to_floats(v)](const Vec3<Floats>& p) {
      const Floats x = dot(p, along);
      const Floats y = dot(p, across);
      sum_x = sum_x + x;
      sum_y = sum_y + y;
      squares_apart = mul_add(x + y, x - y, squares_apart);
      products = mul_add(x, y, products);
    });
    // (a, b) points at twice the principal axis's angle.
    const Floats weight(1.0 / (3 * count_));
    const Doubles a = to_doubles(squares_apart - (sum_x + sum_y) * (sum_x - sum_y) * weight);
    const Doubles b = to_doubles(products - sum_x * sum_y * weight) * Doubles(2);
    const Doubles norm = sqrt(a * a + b * b);
    return normalized(select(a > Doubles(0), u * (norm + a) + v * b, u * b + v * (norm - a)), u);
  }

  /// Of `start` and that turned by eighths of a half turn, the axis that gives the least rectangle.
  Vec3<Doubles> tightest_direction(const Vec3<Doubles>& normal, const Vec3<Doubles>& start) const {
    constexpr double cosines[] = {1, 0.9238795325112867, 0.7071067811865476, 0.3826834323650898, 0};
    const Vec3<Doubles> sideways = cross(normal, start);
    Extent lengths[4];
    Extent widths[4];
    for_corners([&, along = to_floats(start), across = to_floats(sideways)](const Vec3<Floats>& p) {
      const Floats x = dot(p, along);
      const Floats y = dot(p, across);
      for (int i = 0; i < 4; ++i) {
        lengths[i].add(mul_add(x, Floats(cosines[i]), y * Floats(cosines[4 - i])));
        widths[i].add(mul_add(y, Floats(cosines[i]), x * Floats(-cosines[4 - i])));
      }
    });
    Vec3<Doubles> best = start;
    Doubles least_area(HUGE_VAL);
    for (int i = 0; i < 4; ++i) {
      const Doubles area =
          to_doubles(lengths[i].high - lengths[i].low) * to_doubles(widths[i].high - widths[i].low);
      best = select(area < least_area,
                    start * Doubles(cosines[i]) + sideways * Doubles(cosines[4 - i]), best);
      least_area = min(least_area, area);
    }
    return best;
  }

  std::size_t count_ = 4;
  Vec3<Floats> anchor_;
  alignas(64) float fields_[most][corner_fields][width];
};

/// Sets the sides of the boxes, whose frames are chosen, so that each holds all of its cluster.
inline void enclose(const float* corners, const TriangleRange* clusters,
                    math::OrientedBox<Floats>& boxes) {
  StagedVec3<float> axes[3];
  for (int axis = 0; axis < 3; ++axis) axes[axis].store(boxes.frame.axes[axis]);
  StagedVec3<float> low;
  StagedVec3<float> high;
  for (std::size_t lane = 0; lane < width; ++lane) {
    const std::size_t first = clusters[lane].first;
    const std::size_t end = first + clusters[lane].count;
    Extent extents[3];
    for (std::size_t start = first / width * width; start < end; start += width) {
      const Floats places = Floats::iota();
      const Mask<float> is_own = (places >= Floats(start < first ? first - start : 0)) &
                                 (places < Floats(at_most(end - start, width)));
      const auto extend = [&](Extent& extent, const math::Vec3f& axis) {
        Extent own;
        for (int k = 0; k < 3; ++k) {
          own.add(dot(math::to_vec3<Floats>(axis),
                      load_vec3(corners + start * corner_fields + 3 * k * width)));
        }
        extent.low = select(is_own, min(extent.low, own.low), extent.low);
        extent.high = select(is_own, max(extent.high, own.high), extent.high);
      };
      for (int axis = 0; axis < 3; ++axis) extend(extents[axis], axes[axis].get(lane));
    }
    low.set(lane, {least(extents[0].low), least(extents[1].low), least(extents[2].low)});
    high.set(lane, {-least(-extents[0].high), -least(-extents[1].high), -least(-extents[2].high)});
  }
  boxes.low = low.load() + boxes.frame.offset;
  boxes.high = high.load() + boxes.frame.offset;
}

inline void fit_boxes(const float* corners, const TriangleRange* clusters, std::size_t bvh_width,
                      std::size_t first, std::size_t end, float* nodes) {
  for (; first < end; first += width) {
    const ClusterSample sample(corners, clusters + first);
    math::OrientedBox<Floats> boxes;
    sample.choose_axes(boxes.frame);
    boxes.frame.set_origin(sample.origin(boxes.frame));
    enclose(corners, clusters + first, boxes);

    float counts[width];
    for (std::size_t lane = 0; lane < width; ++lane)
      counts[lane] = clusters[first + lane].count > 0 ? 1 : 0;
    const Mask<float> is_used = Floats::load(counts) > Floats(0);
    const math::Vec3<Floats> zero{Floats(0), Floats(0), Floats(0)};
    boxes.low = select(is_used, boxes.low, zero);
    boxes.high = select(is_used, boxes.high, zero);
    boxes.frame.offset.z =
        select(is_used, boxes.frame.offset.z, Floats(kernel::WideBvhView::unused_offset));
    store_by_field<float>(boxes, first, bvh_width, nodes);
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
