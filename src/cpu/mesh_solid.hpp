#pragma once

#include <memory>
#include <vector>

#include "base/lazy.hpp"
#include "base/recent_cache.hpp"
#include "cpu/inside_test.hpp"
#include "mesh/index/box_tree.hpp"
#include "mesh/index/surface_table.hpp"

namespace headrace::cpu {

/// Answers questions about a mesh and the solid that it encloses. Each structure behind the
/// answers is built when first needed, so sampling only the surface builds no tree.
class MeshSolid {
 public:
  explicit MeshSolid(Mesh mesh, const Kernels& chosen = kernels());

  const Mesh& mesh() const { return mesh_; }

  /// Builds what `classify` and `measure` need. They would do so themselves, but within a parallel
  /// task that is left to one thread.
  void prepare() const { inside_test(); }
  /// Writes 1 for each point inside, and -1 for each outside.
  void classify(std::size_t count, Columns3 points, double* signs) const;
  /// Turns signs into signed distances. The gradient's columns may be null.
  void measure(Precision precision, std::size_t count, Columns3 points, double* sdf,
               Columns3 gradient) const;

  /// Whether separate pieces of the mesh might touch or overlap, and so bury faces. It is cheap.
  bool may_bury_faces() const;
  /// Whether the mesh is closed and nothing suggests that it encloses any place twice.
  bool encloses_once() const;
  /// Cells that cover the solid with little to spare.
  const Region& region() const;
  /// For the parts that are marked in `parts`, or the whole surface if it is empty.
  std::shared_ptr<const mesh::SurfaceTable> surface(const std::vector<bool>& parts) const;

 private:
  const kernel::TreeView& tree() const;
  const InsideTest& inside_test() const;

  Mesh mesh_;
  const Kernels& kernels_;
  Lazy<mesh::BoxTree> tree_;
  Lazy<InsideTest> inside_test_;
  Lazy<bool> may_bury_faces_;
  Lazy<Region> region_;
  RecentCache<std::vector<bool>, mesh::SurfaceTable> surfaces_;
};

}  // namespace headrace::cpu
