#pragma once

#include <span>
#include <vector>

#include "base/memory.hpp"
#include "mesh/geometry.hpp"

namespace headrace::mesh {

/// Numbers distinct points in the order in which they first come. Zero equals minus zero.
class Welder {
 public:
  void reserve(std::size_t points);
  /// Writes the number of each point. Pass hundreds at a time, so that cache misses overlap.
  void add(std::span<const Point> points, Index* numbers);
  std::vector<Point> take() && { return std::move(points_); }

 private:
  struct Slot {
    std::uint32_t hash;
    Index number;
  };

  void make_room(std::size_t points);
  Index find_or_insert(const Point& point, std::uint32_t hash);

  std::vector<Point> points_;
  Buffer<Slot> slots_;
  /// A hash's top bits give its home slot, so a larger table is filled from front to back.
  int shift_ = 0;
};

/// Joins equal vertices, and keeps their order.
void weld_equal_vertices(MeshArrays& mesh);

}  // namespace headrace::mesh
