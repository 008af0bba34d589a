#include "cpu/mesh_solid.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "cpu/columns.hpp"

namespace headrace::cpu {
namespace {

std::vector<bool> contains(const MeshSolid& solid, std::span<const math::Vec3d> points) {
  Columns columns(4, points.size());
  for (std::size_t i = 0; i < points.size(); ++i) set_row(columns.triple(0), i, points[i]);
  solid.classify(points.size(), columns.triple(0), columns[3]);
  std::vector<bool> inside(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) inside[i] = columns[3][i] > 0;
  return inside;
}

}  // namespace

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

void MeshSolid::prepare() const {
  inside_test();
  boundary_tree();
}

void MeshSolid::classify(std::size_t count, Columns3 points, double* signs) const {
  inside_test().classify(count, points, signs);
}

void MeshSolid::measure(Precision precision, std::size_t count, Columns3 points, double* sdf,
                        Columns3 gradient) const {
  constexpr std::size_t queries_before_shortlists = 1 << 17;
  const Shortlists* const shortlists = shortlists_.get();
  const kernel::TreeView& searched = boundary_tree();
  kernels_.measure_distance(searched, shortlists != nullptr ? shortlists->view() : ShortlistView{},
                            precision, count, points, sdf, gradient);
  if (shortlists != nullptr) return shortlists->learn_from(count, points);
  shortlists_.earn(count, queries_before_shortlists, Shortlists::bytes_a_step, [&](auto& share) {
    return Shortlists(kernels_, searched, mesh_.faces().size(), share);
  });
}

double MeshSolid::tolerance() const {
  const auto low = math::to_vec3(mesh_.info().bounds.low);
  const auto high = math::to_vec3(mesh_.info().bounds.high);
  const math::Vec3d far = max(-low, high);
  // Most files hold single precision, so a face at 0.1 is not quite there.
  return std::min(0x1p-23 * far[greatest_axis(far)], 1e-5 * length(high - low));
}

const std::optional<mesh::UnionBoundary>& MeshSolid::union_boundary() const {
  return union_boundary_.get([&] {
    std::optional<MeshSolid> lesser;
    return mesh::union_boundary(mesh_, [&](const Mesh& solids) -> mesh::Contains {
      const bool is_whole = solids.faces().size() == mesh_.faces().size();
      const MeshSolid& solid = is_whole ? *this : lesser.emplace(solids, kernels_);
      solid.inside_test();
      return [&solid](auto points) { return contains(solid, points); };
    });
  });
}

const kernel::TreeView& MeshSolid::boundary_tree() const {
  if (!union_boundary()) return tree();
  const auto build = [&] {
    const Mesh& left = union_boundary()->triangles;
    return mesh::BoxTree(left.vertices(), left.faces(), mesh_.info().bounds,
                         {kernels_.width, kernels_.make_leaves});
  };
  return boundary_tree_.get(build).view();
}

bool MeshSolid::encloses_once() const {
  return mesh_.info().closed && !inside_test().has_overlap() && !union_boundary();
}

bool MeshSolid::is_sheet() const {
  if (mesh_.info().closed) return false;
  math::Vec3d facing{};
  for (const Face& face : mesh_.faces()) {
    facing = facing + mesh::area_vector(mesh::triangle_of(mesh_.vertices(), face));
  }
  // Half a ball comes to a half, and half of a slender body to less than two thirds.
  return length(facing) > 0.75 * mesh_.info().area;
}

const Region& MeshSolid::region() const {
  return region_.get([&] { return inside_test().region(); });
}

std::shared_ptr<const mesh::SurfaceTable> MeshSolid::surface(const std::vector<bool>& parts,
                                                             bool as_solid) const {
  const mesh::UnionBoundary* left = as_solid && union_boundary() ? &*union_boundary() : nullptr;
  const auto is_wanted = [&, part_of = mesh_.face_parts()](std::size_t face) {
    return parts.empty() || parts[part_of[left != nullptr ? left->origins[face] : face]];
  };
  return surfaces_.get({parts, left != nullptr}, [&] {
    return mesh::SurfaceTable(left != nullptr ? left->triangles : mesh_, is_wanted);
  });
}

kernel::SolidView MeshSolid::view(Mirror& mirror, const mesh::TreeFormat& format,
                                  bool with_inside) const {
  const auto tree_of = [&](const Mesh& triangles) {
    return mesh::BoxTree(triangles.vertices(), triangles.faces(), mesh_.info().bounds, format)
        .view(mirror, mirror(mesh::vertex_span(triangles.vertices())));
  };
  const auto& left = union_boundary();
  kernel::SolidView result{tree_of(left ? left->triangles : mesh_), {}};
  if (with_inside) {
    result.inside =
        inside_test().view(mirror, mesh_, left ? tree_of(mesh_) : result.boundary, format);
  }
  return result;
}

}  // namespace headrace::cpu
