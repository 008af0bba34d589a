#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sample/block.hpp"
#include "shape/body.hpp"

namespace headrace::sample {

/// One patch of a primitive, or the chosen parts of a mesh, where the shape puts it. It maps
/// uniform numbers u, v and w to points. A mesh picks its triangle by u, and a patch ignores w.
struct Face {
  /// Fills the columns by position in `subset`. The density is area per unit of uniform numbers.
  void map(const shape::Rows& rows, Subset subset, Columns3 uniform, Columns3 points,
           Columns3 normals, double* density) const;
  /// Averaged over u and v. Only for a leaf that does not vary.
  double area() const;

  const shape::Body* body = nullptr;
  std::uint32_t leaf = 0;
  /// One of these two is set. The tape gives position, normal and density.
  std::shared_ptr<const expr::Tape> patch{};
  std::shared_ptr<const mesh::SurfaceTable> triangles{};
  /// The greatest density, for any parameters.
  double peak_density = 0;
  /// Whether the density is always that.
  bool is_even = true;
};

/// The faces that have any area and belong to `parts`, or to any part if there are none.
/// Throws InvalidInput for an unknown part.
std::vector<Face> faces_of(const shape::Body& body, const std::vector<std::string>& parts);

const cuda::FaceView* view_of(const std::vector<Face>& faces, cuda::Image& image);

}  // namespace headrace::sample
