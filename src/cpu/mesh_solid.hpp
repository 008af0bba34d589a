#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/earned.hpp"
#include "base/lazy.hpp"
#include "base/recent_cache.hpp"
#include "cpu/inside_test.hpp"
#include "cpu/shortlists.hpp"
#include "mesh/index/box_tree.hpp"
#include "mesh/index/surface_table.hpp"
#include "mesh/union/boundary.hpp"

namespace headrace::cpu {

/// Answers questions about a mesh and the solid that it encloses. Each structure behind the
/// answers is built when first needed, so sampling only the surface builds no tree.
class MeshSolid {
 public:
  explicit MeshSolid(Mesh mesh, const Kernels& chosen = kernels());

  const Mesh& mesh() const { return mesh_; }

  /// Builds what `classify` and `measure` need. They would do so themselves, but within a parallel
  /// task that is left to one thread.
  void prepare() const;
  /// Writes 1 for each point inside, and -1 for each outside.
  void classify(std::size_t count, Columns3 points, double* signs) const;
  /// Turns signs into signed distances. The gradient's columns may be null.
  void measure(Precision precision, std::size_t count, Columns3 points, double* sdf,
               Columns3 gradient) const;

  /// Faces nearer to each other than this coincide.
  double tolerance() const;
  /// Whether the mesh is closed and nothing suggests that it encloses any place twice.
  bool encloses_once() const;
  /// Whether it is open and mostly faces one way. Its winding number may then pass a half in
  /// hollows, but nobody means those for a solid.
  bool is_sheet() const;
  /// Cells that cover the solid with little to spare.
  const Region& region() const;
  /// The faces of the parts that are marked in `parts`, or of all if it is empty. With `as_solid`,
  /// what overlapping shells bury of them is left out.
  std::shared_ptr<const mesh::SurfaceTable> surface(const std::vector<bool>& parts,
                                                    bool as_solid) const;

  /// The same structures elsewhere, with trees of that format. Unless `with_inside`, there is only
  /// the boundary.
  kernel::SolidView view(Mirror& mirror, const mesh::TreeFormat& format, bool with_inside) const;
  GpuCopies gpu_copies;

 private:
  const kernel::TreeView& tree() const;
  const InsideTest& inside_test() const;
  const std::optional<mesh::UnionBoundary>& union_boundary() const;
  /// Of the faces, less what is buried.
  const kernel::TreeView& boundary_tree() const;

  Mesh mesh_;

  const Kernels& kernels_;
  Lazy<mesh::BoxTree> tree_;
  Lazy<InsideTest> inside_test_;
  Lazy<std::optional<mesh::UnionBoundary>> union_boundary_;
  Lazy<mesh::BoxTree> boundary_tree_;
  Earned<Shortlists> shortlists_;
  Lazy<Region> region_;
  RecentCache<std::pair<std::vector<bool>, bool>, mesh::SurfaceTable> surfaces_;
};

}  // namespace headrace::cpu
