#include "mesh/open_edges.hpp"

#include "mesh/edges.hpp"

namespace headrace::mesh {

std::vector<OpenEdge> open_edges(const Mesh& mesh) {
  std::vector<OpenEdge> open;
  if (mesh.info().closed) return open;
  EdgeTable(mesh.faces(), mesh.vertices().size()).for_each([&](const Edge& edge) {
    const int balance = edge.balance();
    if (balance > 0) open.push_back({edge.low, edge.high(), static_cast<Index>(balance)});
    if (balance < 0) open.push_back({edge.high(), edge.low, static_cast<Index>(-balance)});
  });
  return open;
}

}  // namespace headrace::mesh
