#pragma once

#include <vector>

#include "base/memory.hpp"
#include "mesh/repair/survey.hpp"

namespace headrace::mesh {

/// An open shell counts as a solid while its holes are at most this fraction of its area.
inline constexpr double largest_hole_fraction = 0.2;

/// Connected faces that are wound alike.
struct Shell {
  Aabb box{};
  double area = 0;
  /// The volume is signed. An open shell's is taken about its own centroid.
  double volume = 0;
  /// 1 if the shell is wound outward, -1 if inward, and 0 if it surrounds too little to say.
  int sense = 0;
  bool open = false;
};

struct Shells {
  std::vector<Shell> list;
  Buffer<Index> of_face;
  /// Loose patches, which are far from closed as unstitched CAD faces are, have no outside of their
  /// own. Together they make this one shell, or no_index if there are none.
  Index loose = no_index;
};

/// Gathers the faces into shells, and winds each shell as most of its area is wound. `flipped`
/// records the faces that this reverses. It uses up the survey's patches.
Shells find_shells(MeshArrays& mesh, Survey& survey, std::vector<bool>& flipped);

/// Joins the survey's patches, two by two, into shells at the edges where solids touch. Each patch
/// must be wound consistently already. Patches that are wound against each other, and whose shapes
/// show them to be solids that touch, are first rewound as such. A sound mesh is left as it is.
void join_at_non_manifold_edges(MeshArrays& mesh, Survey& survey, std::vector<bool>& flipped);

struct Orientation {
  std::size_t flipped_faces = 0;
  /// False if there was no telling which shells are cavities. All then follow the largest.
  bool certain = true;
};

/// Winds every shell outward, and every cavity inward. A cavity is a shell that lies within a
/// solid, is mostly wound against it, and is not made of `two_sided` vertices.
Orientation orient(MeshArrays& mesh, Survey& survey, const std::vector<bool>& two_sided);

}  // namespace headrace::mesh
