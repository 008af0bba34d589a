#include "cpu/mesh_solid.hpp"

#include <algorithm>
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

double MeshSolid::tolerance() const {
  const auto low = kernel::to_vec3(mesh_.info().bounds.low);
  const auto high = kernel::to_vec3(mesh_.info().bounds.high);
  const kernel::Vec3d far = max(-low, high);
  // Most files hold single precision, so a face at 0.1 is not quite there.
  return std::min(0x1p-23 * far[greatest_axis(far)], 1e-5 * length(high - low));
}

const std::vector<FaceState>& MeshSolid::states() const {
  return states_.get([&]() -> std::vector<FaceState> {
    if (!mesh_.info().closed || !mesh::pieces_may_overlap(mesh_)) return {};
    return face_states(mesh_, inside_test(), tolerance());
  });
}

bool MeshSolid::encloses_once() const {
  return mesh_.info().closed && !inside_test().has_overlap() && !may_bury_faces();
}

const Region& MeshSolid::region() const {
  return region_.get([&] { return inside_test().region(); });
}

std::shared_ptr<const mesh::SurfaceTable> MeshSolid::surface(const std::vector<bool>& parts,
                                                             std::optional<FaceState> state) const {
  const auto is_wanted = [&, part_of = mesh_.face_parts()](std::size_t face) {
    return (parts.empty() || parts[part_of[face]]) && (!state || states()[face] == *state);
  };
  return surfaces_.get({parts, state}, [&] { return mesh::SurfaceTable(mesh_, is_wanted); });
}

}  // namespace headrace::cpu
