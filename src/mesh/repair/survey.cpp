#include "mesh/repair/survey.hpp"

#include <algorithm>

namespace headrace::mesh {

Survey::Survey(const MeshArrays& mesh) : patches(mesh.faces.size()) {
  const auto tip = [&](Side side) { return mesh.faces[side.face()][(side.corner() + 2) % 3]; };
  EdgeTable(mesh.faces, mesh.vertices.size()).for_each([&](const Edge& edge) {
    const auto sides = edge.sides;
    const bool one_face = std::all_of(sides.begin() + 1, sides.end(),
                                      [&](Side side) { return tip(side) == tip(sides[0]); });
    if (sides.size() == 2) [[likely]] {
      const bool misfit = sides[0].rises() == sides[1].rises();
      has_misfit |= misfit;
      has_twist |= !patches.join(sides[0].face(), sides[1].face(), misfit);
      if (!one_face) return;
    }
    may_have_copies |= sides.size() > 1;
    if (one_face || sides.size() % 2 == 1) {
      for (const Side side : sides) rim.push_back({side.face(), side.corner()});
    }
    if (sides.size() > 2) {
      junctions.push_back({edge.low, edge.high(), static_cast<Index>(wings.size()),
                           static_cast<Index>(sides.size())});
      for (const Side side : sides) wings.push_back({side.face(), tip(side), side.rises()});
    }
  });
}

}  // namespace headrace::mesh
