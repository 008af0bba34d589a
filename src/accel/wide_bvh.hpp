#pragma once

#include <span>
#include <vector>

#include "accel/clustering.hpp"
#include "base/memory.hpp"
#include "headrace/mesh.hpp"
#include "simd/kernels.hpp"

namespace headrace::accel {

// A mesh's arrays as kernels read them.
inline math::Span<math::Vec3d> vertex_span(std::span<const Point> vertices) {
  static_assert(sizeof(Point) == sizeof(math::Vec3d));
  return {reinterpret_cast<const math::Vec3d*>(vertices.data()), vertices.size()};
}
inline math::Span<kernel::Corners> face_span(std::span<const Face> faces) {
  static_assert(sizeof(Face) == sizeof(kernel::Corners));
  return {reinterpret_cast<const kernel::Corners*>(faces.data()), faces.size()};
}

/// Triangles that something else owns.
struct Triangles {
  std::span<const Point> vertices;
  std::span<const Face> faces;
  /// Holds the triangles, and has some extent.
  Bounds bounds;
  kernel::Labels labels{};
};

/// Owns the arrays of a kernel::WideBvhView, which stay in place when it is moved.
class WideBvh {
 public:
  /// The vertices and labels must outlive the BVH. `width` is at most that of the kernels that
  /// build it.
  WideBvh(const Triangles& triangles, std::size_t width, const simd::Kernels& kernels);

  const kernel::WideBvhView& view() const { return view_; }
  std::size_t bytes() const;

 private:
  void order_faces(std::span<const Face> faces, const BvhLayout& layout,
                   const simd::Kernels& kernels);
  void make_nodes(const BvhLayout& layout, const float* corners, const simd::Kernels& kernels);

  Buffer<float> nodes_;
  std::vector<std::uint32_t> first_child_;
  Buffer<float> leaves_;
  Buffer<kernel::Corners> faces_;
  Buffer<std::uint32_t> ids_;
  kernel::WideBvhView view_{};
};

}  // namespace headrace::accel
