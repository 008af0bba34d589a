#include "accel/triangle_search.hpp"

#include <array>
#include <bit>

namespace headrace::accel {

TriangleSearch::TriangleSearch(const Triangles& triangles, const Kernels& kernels)
    : kernels_(kernels), triangles_(triangles), bvh_(triangles_, kernels.width, kernels) {}

TriangleSearch::TriangleSearch(const TriangleSearch& whole, std::span<const std::uint32_t> chosen)
    : kernels_(whole.kernels_),
      copies_(copies_of(whole.triangles_, chosen)),
      triangles_{whole.triangles_.vertices,
                 copies_.faces,
                 whole.triangles_.bounds,
                 {math::span_of(copies_.source_faces), math::span_of(copies_.parts)}},
      bvh_(triangles_, kernels_.width, kernels_) {}

TriangleSearch::Copies TriangleSearch::copies_of(const Triangles& whole,
                                                 std::span<const std::uint32_t> chosen) {
  Copies copies;
  for (const std::uint32_t id : chosen) {
    copies.faces.push_back(whole.faces[id]);
    copies.source_faces.push_back(whole.labels.face(id));
    copies.parts.push_back(whole.labels.part(id));
  }
  return copies;
}

std::optional<math::OrientedBox<double>> TriangleSearch::box_of(std::size_t node,
                                                                std::size_t child) const {
  std::array<double, kernel::WideBvhView::box_fields> fields;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields[i] = bvh().nodes[(node * fields.size() + i) * width() + child];
  }
  const auto box = std::bit_cast<math::OrientedBox<double>>(fields);
  if (box.frame.offset.z == kernel::WideBvhView::unused_offset) return std::nullopt;
  return box;
}

void TriangleSearch::find_closest(const simd::DistanceOptions& options, std::size_t count,
                                  Columns3 points, const simd::HitColumns& out,
                                  double moved_by) const {
  constexpr std::size_t queries_before_shortlists = 1 << 17;
  kernel::WideBvhView searched = bvh();
  searched.moved_by = moved_by;
  const Shortlists* const shortlists = shortlists_.get();
  kernels_.mesh_distance(searched, shortlists != nullptr ? shortlists->view() : ShortlistView{},
                         options, count, points, out);
  if (shortlists != nullptr) return shortlists->learn_from(count, points);
  shortlists_.pay_toward(count, queries_before_shortlists, Shortlists::bytes_a_step,
                         [&](auto& lease) { return Shortlists(kernels_, bvh(), lease); });
}

void TriangleSearch::find_within(double reach, std::size_t count, Columns3 points,
                                 double* distances, std::uint32_t* places) const {
  kernels_.mesh_distance(bvh(), {}, {kernel::Precision::full, reach, places}, count, points,
                         {distances});
}

std::size_t TriangleSearch::bytes() const {
  return bytes_of(copies_.faces) + bytes_of(copies_.source_faces) + bytes_of(copies_.parts) +
         bvh_.bytes() + shortlists_.bytes();
}

}  // namespace headrace::accel
