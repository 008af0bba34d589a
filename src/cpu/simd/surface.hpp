#pragma once

#include "cpu/kernels.hpp"
#include "cpu/simd/lanes.hpp"

namespace headrace::cpu::HEADRACE_SIMD {

/// Each look-up below depends on the one before, and on a large mesh each misses the cache. So
/// every step is taken for a whole run of points before the next, and their misses overlap.
inline void sample_surface(const kernel::SurfaceView& surface, std::size_t count, Columns3 uniform,
                           Columns3 points, Columns3 normals) {
  constexpr std::size_t run = 128;
  const auto* entries = surface.entries;
  for (std::size_t first = 0; first < count; first += run) {
    const std::size_t vectors = (at_most(run, count - first) + width - 1) / width;
    const std::size_t size = vectors * width;

    std::uint32_t word[run];
    std::uint32_t pick[run];
    for (std::size_t i = 0; i < size; ++i) {
      word[i] = static_cast<std::uint32_t>(uniform.x[first + i] * 0x1p32);
    }
    for (std::size_t i = 0; i < size; ++i) {
      pick[i] = surface.guide[word[i] >> surface.guide_shift];
      __builtin_prefetch(entries + pick[i]);
    }
    for (std::size_t i = 0; i < size; ++i) {
      // Two steps without a branch settle nearly every point.
      std::uint32_t at = pick[i];
      at += static_cast<std::uint32_t>(word[i] > entries[at].last);
      at += static_cast<std::uint32_t>(word[i] > entries[at].last);
      while (word[i] > entries[at].last) ++at;
      pick[i] = at;
      for (const auto vertex : entries[at].corners.vertex) {
        __builtin_prefetch(surface.vertices + vertex);
      }
    }
    StagedVec3<double> corners[run / width][3];
    for (std::size_t i = 0; i < size; ++i) {
      const kernel::Corners face = entries[pick[i]].corners;
      for (int k = 0; k < 3; ++k) {
        corners[i / width][k].set(i % width, surface.vertices[face.vertex[k]]);
      }
    }
    for (std::size_t i = 0; i < vectors; ++i) {
      const std::size_t row = first + i * width;
      const auto drawn =
          kernel::on_triangle(corners[i][0].load(), corners[i][1].load(), corners[i][2].load(),
                              Doubles::load(uniform.y + row), Doubles::load(uniform.z + row));
      store(drawn.position, points, row);
      store(drawn.normal, normals, row);
    }
  }
}

}  // namespace headrace::cpu::HEADRACE_SIMD
