#include "mesh/inside_out.hpp"

#include "mesh/geometry.hpp"
#include "mesh/union/solids.hpp"

namespace headrace::mesh {

bool is_inside_out(const Mesh& mesh) {
  const Solids solids = find_solids(mesh, 0);
  const Vec3d centre = box_of(mesh.vertices()).centre();
  double volume = 0;
  for (Index f = 0; f < mesh.faces().size(); ++f) {
    if (solids.of_face[f] == no_index) continue;
    volume += Triangle::of(mesh.vertices(), mesh.faces()[f]).volume(centre);
  }
  // What is flat has a volume of either sign, by rounding.
  return volume < -1e-9 * std::pow(mesh.info().area, 1.5);
}

}  // namespace headrace::mesh
