#include "cpu/mesh_solid.hpp"

#include <utility>

#include "base/fail.hpp"
#include "mesh/index/pieces.hpp"

namespace headrace::cpu {

MeshSolid::MeshSolid(Mesh mesh, const Kernels& chosen) : mesh_(std::move(mesh)), kernels_(chosen) {}

const kernel::TreeView& MeshSolid::tree() const {
  const auto build = [&] {
    if (mesh_.info().area == 0) fail("the mesh has no area, so it bounds nothing");
    return mesh::BoxTree(mesh_.vertices(), mesh_.faces(), mesh_.info().bounds,
                         {kernels_.width, kernels_.make_leaves});
  };
  return tree_.get(build).view();
}

const InsideTest& MeshSolid::inside_test() const {
  return inside_test_.get([&] { return InsideTest(kernels_, mesh_, tree()); });
}

void MeshSolid::classify(std::size_t count, Columns3 points, double* signs) const {
  inside_test().classify(count, points, signs);
}

void MeshSolid::measure(Precision precision, std::size_t count, Columns3 points, double* sdf,
                        Columns3 gradient) const {
  kernels_.measure_distance(tree(), precision, count, points, sdf, gradient);
}

bool MeshSolid::may_bury_faces() const {
  return may_bury_faces_.get([&] { return mesh::pieces_may_overlap(mesh_); });
}

bool MeshSolid::encloses_once() const {
  return mesh_.info().closed && !inside_test().has_overlap() && !may_bury_faces();
}

const Region& MeshSolid::region() const {
  return region_.get([&] { return inside_test().region(); });
}

std::shared_ptr<const mesh::SurfaceTable> MeshSolid::surface(const std::vector<bool>& parts) const {
  return surfaces_.get(parts, [&] { return mesh::SurfaceTable(mesh_, parts); });
}

}  // namespace headrace::cpu
