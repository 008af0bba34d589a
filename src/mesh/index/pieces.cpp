#include "mesh/index/pieces.hpp"

#include <algorithm>

namespace headrace::mesh {

bool pieces_may_overlap(const Mesh& mesh) {
  const auto vertices = mesh.vertices();
  Pieces pieces(vertices.size());
  for (const Face& face : mesh.faces()) pieces.join(face);
  std::vector<Bounds> boxes;
  std::vector<std::uint32_t> box_of_root(vertices.size());
  for (std::uint32_t i = 0; i < vertices.size(); ++i) {
    const std::uint32_t root = pieces.root(i);
    if (root == i) {
      box_of_root[i] = boxes.size();
      boxes.push_back({vertices[i], vertices[i]});
    }
    Bounds& box = boxes[box_of_root[root]];
    for (int axis = 0; axis < 3; ++axis) {
      box.low[axis] = std::min(box.low[axis], vertices[i][axis]);
      box.high[axis] = std::max(box.high[axis], vertices[i][axis]);
    }
  }

  std::ranges::sort(boxes, {}, [](const Bounds& box) { return box.low[0]; });
  std::size_t budget = 100 * vertices.size();
  for (auto a = boxes.begin(); a != boxes.end(); ++a) {
    for (auto b = a + 1; b != boxes.end() && b->low[0] <= a->high[0]; ++b) {
      const auto meet = [&](int axis) {
        return a->low[axis] <= b->high[axis] && b->low[axis] <= a->high[axis];
      };
      if ((meet(1) && meet(2)) || --budget == 0) return true;
    }
  }
  return false;
}

}  // namespace headrace::mesh
