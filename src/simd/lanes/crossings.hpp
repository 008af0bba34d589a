#pragma once

#include "kernel/winding.hpp"
#include "simd/kernels.hpp"
#include "simd/lanes/bvh_access.hpp"

namespace headrace::simd::HEADRACE_SIMD {

/// Counts the crossings of one group of segments, which lie near the mesh. Single precision only
/// rules triangles out; those that remain are judged exactly.
class CrossingSearch {
 public:
  CrossingSearch(const kernel::WideBvhView& bvh, const kernel::AxisSegment* segments, int* totals)
      : bvh_(bvh), segments_(segments), totals_(totals) {}

  void run(std::size_t count) {
    Visit roots[group_size];
    for (std::size_t query = 0; query < count; ++query) {
      local_[query] = localize(bvh_, segments_[query]);
      roots[query] = query;
    }
    descend(0, roots, count);
  }

 private:
  HEADRACE_KERNEL Mask<float> touches(const math::OrientedBox<Floats>& boxes, Visit visit) const {
    return math::touches_segment(boxes, math::to_vec3<Floats>(local_[query_of(visit)].middle),
                                 math::to_vec3<Floats>(local_[query_of(visit)].half),
                                 Floats(kernel::WideBvhView::slack));
  }

  void descend(int level, const Visit* visits, std::size_t count) {
    for (std::size_t first = 0; first < count; first += visits_at_once) {
      const std::size_t size = at_most(visits_at_once, count - first);
      if (level == bvh_.depth) {
        visit_leaves(visits + first, size);
        continue;
      }
      Visit next[visits_at_once * width];
      Visit* end = next;
      for (std::size_t i = 0; i < size; ++i) {
        const Visit visit = visits[first + i];
        const auto boxes = load_boxes(node_fields(bvh_, target_of(visit)));
        end = append_children(bvh_, visit, touches(boxes, visit), end);
      }
      descend(level + 1, next, end - next);
    }
  }

  void visit_leaves(const Visit* visits, std::size_t count) {
    std::uint32_t places[visits_at_once * width];
    std::uint32_t* end = places;
    for (std::size_t i = 0; i < count; ++i) {
      const auto triangles = load_triangles(leaf_fields(bvh_, target_of(visits[i])));
      end = append_if(touches(kernel::box_of(triangles), visits[i]), i * width, 0, end);
    }
    for (const std::uint32_t* place = places; place != end; ++place) {
      const Visit visit = visits[*place / width];
      const math::Triangle t = bvh_.triangle(target_of(visit) * width + *place % width);
      totals_[query_of(visit)] += kernel::crossing(segments_[query_of(visit)], t.a, t.b, t.c);
    }
  }

  const kernel::WideBvhView& bvh_;
  const kernel::AxisSegment* segments_;
  int* totals_;
  kernel::LocalSegment local_[group_size];
};

inline void find_cells(const kernel::Lattice& lattice, std::size_t count, Columns3 points,
                       std::uint32_t* cells) {
  const kernel::Lattice own = lattice;  // A copy that no store can alias.
  for (std::size_t first = 0; first < count; first += width) {
    const Doubles numbers = own.cell_number(load(points, first));
    each_lane<std::uint32_t>(numbers, [](double x) {
      return static_cast<std::int32_t>(x);
    }).store(cells + first);
  }
}

inline void count_crossings(const kernel::WideBvhView& bvh, std::size_t count,
                            const kernel::AxisSegment* segments, int* totals) {
  for (std::size_t first = 0; first < count; first += group_size) {
    CrossingSearch(bvh, segments + first, totals + first).run(at_most(group_size, count - first));
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
