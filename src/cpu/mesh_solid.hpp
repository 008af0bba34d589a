#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/lazy.hpp"
#include "base/recent_cache.hpp"
#include "cpu/face_states.hpp"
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

  /// Faces nearer to each other than this coincide.
  double tolerance() const;
  /// Whether shells of the mesh come so near each other that one might bury another's faces.
  bool may_bury_faces() const { return !states().empty(); }
  /// As InsideTest::exposure.
  void exposure(std::size_t count, Columns3 points, Columns3 normals, double* shares) const {
    inside_test().exposure(count, points, normals, tolerance(), shares);
  }
  /// Whether the mesh is closed and nothing suggests that it encloses any place twice.
  bool encloses_once() const;
  /// Cells that cover the solid with little to spare.
  const Region& region() const;
  /// The faces in `state`, or in any, of the parts that are marked in `parts`, or of all if it is
  /// empty.
  std::shared_ptr<const mesh::SurfaceTable> surface(const std::vector<bool>& parts,
                                                    std::optional<FaceState> state) const;

 private:
  const kernel::TreeView& tree() const;
  const InsideTest& inside_test() const;
  const std::vector<FaceState>& states() const;

  Mesh mesh_;

  const Kernels& kernels_;
  Lazy<mesh::BoxTree> tree_;
  Lazy<InsideTest> inside_test_;
  Lazy<std::vector<FaceState>> states_;
  Lazy<Region> region_;
  RecentCache<std::pair<std::vector<bool>, std::optional<FaceState>>, mesh::SurfaceTable> surfaces_;
};

}  // namespace headrace::cpu
