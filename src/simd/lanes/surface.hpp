#pragma once

#include "simd/kernels.hpp"
#include "simd/lanes/lanes.hpp"

namespace headrace::simd::HEADRACE_SIMD {

inline constexpr std::size_t surface_run = 512;

/// Calls `take(i, entry)` for each of `count` rows, at most `surface_run`, with its triangle, and
/// `finish(i)` once the vector of rows from i on has been taken.
///
/// The entry's place depends on the guide, and on a large mesh both miss the cache. So each is
/// fetched some rows ahead of its use, and the misses overlap with each other and with the work.
template <class Take, class Finish>
HEADRACE_KERNEL void pick_triangles(const kernel::AreaTableView& view, std::size_t count,
                                    const double* uniform, const Take& take, const Finish& finish) {
  constexpr std::size_t lead = 20;
  const kernel::AreaTableView surface = view;  // A copy that no store can alias.
  std::uint32_t words[surface_run + 2 * lead];
  std::uint32_t guesses[surface_run + lead];
  for (std::size_t i = 0; i < count; ++i) words[i] = kernel::AreaTableView::word_of(uniform[i]);
  for (std::size_t i = 0; i < 2 * lead; ++i) words[count + i] = 0;

  // Left to itself, GCC takes a function that only prefetches for one that does nothing.
  const auto fetch_guide = [&](std::size_t i) __attribute__((always_inline)) {
    __builtin_prefetch(&surface.guide_for(words[i]));
  };
  const auto fetch_entry = [&](std::size_t i) {
    guesses[i] = surface.guess(words[i]);
    __builtin_prefetch(&surface.entries[guesses[i]]);
  };
  for (std::size_t i = 0; i < 2 * lead; ++i) fetch_guide(i);
  for (std::size_t i = 0; i < lead; ++i) fetch_entry(i);
  for (std::size_t first = 0; first < count; first += width) {
    for (std::size_t i = first; i < at_most(first + width, count); ++i) {
      fetch_guide(i + 2 * lead);
      fetch_entry(i + lead);
      take(i, surface.entries[surface.pick(words[i], guesses[i])]);
    }
    // Finishing lags one vector behind, so that the stores of `take` have landed.
    if (first > 0) finish(first - width);
  }
  finish((count - 1) / width * width);
}

inline void sample_surface(const kernel::AreaTableView& surface, std::size_t count,
                           Columns3 uniform, Columns3 points, Columns3 normals) {
  for (std::size_t first = 0; first < count; first += surface_run) {
    const std::size_t size = at_most(surface_run, count - first);
    kernel::Corners faces[surface_run];
    const auto take = [&](std::size_t i, const auto& entry) {
      faces[i] = entry.corners;
      for (const auto vertex : entry.corners.vertex) __builtin_prefetch(&surface.vertices[vertex]);
    };
    pick_triangles(surface, size, uniform.x + first, take, [&](std::size_t i) {
      StagedVec3<double> corners[3];
      for (std::size_t lane = 0; lane < width; ++lane) {
        const kernel::Corners& face = faces[at_most(i + lane, size - 1)];
        for (int k = 0; k < 3; ++k) corners[k].set(lane, surface.vertices[face.vertex[k]]);
      }
      const std::size_t row = first + i;
      const math::Triangle3<Doubles> t{corners[0].load(), corners[1].load(), corners[2].load()};
      store(kernel::on_triangle(t.a, t.b - t.a, t.c - t.a, Doubles::load(uniform.y + row),
                                Doubles::load(uniform.z + row)),
            points, row);
      store(t.unit_normal(), normals, row);
    });
  }
}

inline void sample_surface_single(const kernel::AreaTableView& surface,
                                  const math::Similarity<float>* placement, std::size_t count,
                                  Columns3 uniform, math::Vec3<float*> points,
                                  math::Vec3<float*> normals) {
  for (std::size_t first = 0; first < count; first += surface_run) {
    const std::size_t size = at_most(surface_run, count - first);
    alignas(64) float quads[3][surface_run + 4][4];
    const auto take = [&](std::size_t i, const auto& entry) {
      for (int k = 0; k < 3; ++k) __builtin_memcpy(quads[k][i], entry.quads[k], sizeof quads[k][i]);
    };
    pick_triangles(surface, size, uniform.x + first, take, [&](std::size_t i) {
      math::Vec3<Floats> vectors[3];
      math::Vec3<Floats> normal;
      for (int k = 0; k < 3; ++k) load_quads(quads[k][i], vectors[k], normal[k]);
      const std::size_t row = first + i;
      const auto single = [&](const double* column) {
        return to_floats(Doubles::load(column + row));
      };
      store(kernel::on_triangle(vectors[0], vectors[1], vectors[2], single(uniform.y),
                                single(uniform.z)),
            points, row);
      store(normal, normals, row);
      // Among so many scattered reads, the processor does not fetch these ahead by itself.
      for (int axis = 0; axis < 3; ++axis) {
        __builtin_prefetch(points[axis] + row + 64, 1);
        __builtin_prefetch(normals[axis] + row + 64, 1);
      }
    });
  }
  if (placement == nullptr) return;
  const auto map = placement->as<Floats>();
  for (std::size_t row = 0; row < count; row += width) {
    store(map.apply(load(points, row)), points, row);
    store(map.turn(load(normals, row)), normals, row);
  }
}

}  // namespace headrace::simd::HEADRACE_SIMD
