#pragma once

#include <vector>

#include "base/memory.hpp"
#include "mesh/repair/survey.hpp"

namespace headrace::mesh {

/// An open shell counts as a solid while its holes are no larger than this share of its area.
inline constexpr double largest_share_of_holes = 0.2;

/// Connected faces that are wound alike.
struct Shell {
  Aabb box{};
  double area = 0;
  /// Signed, and for an open shell measured from its own centroid.
  double volume = 0;
  /// 1 if the shell is wound outward, -1 if inward, and 0 if it surrounds too little to say.
  int sense = 0;
  bool open = false;
};

struct Shells {
  std::vector<Shell> list;
  Buffer<Index> of_face;
  /// Open pieces that are far from closed, such as unstitched CAD faces, have no outside of their
  /// own. They count as this one shell, or no_index if there are none.
  Index scraps = no_index;
};

/// Gathers the faces into shells, and winds each shell as most of its area is wound. `turned`
/// records the faces that this reverses. It uses up the survey's patches.
Shells find_shells(MeshArrays& mesh, Survey& survey, std::vector<bool>& turned);

}  // namespace headrace::mesh
