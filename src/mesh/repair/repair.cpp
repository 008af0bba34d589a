#include "mesh/repair/repair.hpp"

#include "mesh/edges.hpp"

namespace headrace::mesh {

RepairReport repair(Draft& draft) {
  MeshArrays& mesh = draft.arrays;
  RepairReport report{.closed = EdgeTable(mesh.faces, mesh.vertices.size()).balanced()};
  double volume = 0;
  for (const Face& face : mesh.faces) {
    volume += Triangle(mesh.vertices, face).volume(to_vec3(mesh.vertices[0]));
  }
  if (report.closed && volume < 0) {
    for (Face& face : mesh.faces) std::swap(face[1], face[2]);
    report.repairs.push_back({"flipped_faces", std::ssize(mesh.faces)});
    draft.warnings.push_back(draft.source + ": turned every face outward");
  }
  return report;
}

}  // namespace headrace::mesh
