#pragma once

#include <memory>
#include <vector>

#include "accel/triangle_search.hpp"
#include "brep/nearest.hpp"

namespace headrace::brep {

/// What CSG leaves of some leaves' steady patches.
class TrimmedLeaves {
 public:
  /// Triangles of a mesh that are wholly on the boundary, in the leaf's own frame.
  struct Triangles {
    std::uint32_t leaf;
    const accel::TriangleSearch* search;
    Verdict verdict;
  };

  /// A mesh with more triangles is worth a search with vector instructions.
  static bool is_large_mesh(const kernel::Leaf& leaf);

  TrimmedLeaves(const Scene& scene, const Selection& selection,
                std::span<const std::uint32_t> leaves);

  /// Of large meshes.
  const std::vector<Triangles>& whole_triangles() const { return whole_triangles_; }
  /// All the rest.
  bool has_features() const { return !features_.items().empty(); }
  void search_features(const Scene& scene, Nearest& nearest) const;
  std::size_t bytes() const;

 private:
  /// A patch, or one of its seams.
  struct Feature {
    std::uint32_t patch;
    /// -1 for the patch itself.
    std::int32_t curve;
    /// Verdict::test_each for a patch that has seams.
    Verdict verdict;
  };

  /// Adds the seams, and returns the verdict for the patch.
  Verdict trim(const Scene& scene, const Selection& selection, const Patch& patch,
               std::vector<Feature>& features);
  void add_leaf(const Scene& scene, const Selection& selection, std::uint32_t leaf,
                std::vector<Feature>& features);
  /// Returns false, and does nothing, if another leaf comes near the mesh.
  bool add_untouched_mesh(const Scene& scene, const Selection& selection, std::uint32_t leaf);
  void add_triangles(const Scene& scene, std::uint32_t leaf, std::span<const std::uint32_t> ids,
                     Verdict verdict);

  std::vector<Patch> patches_;
  std::vector<Curve> curves_;
  math::Bvh<Feature> features_;
  std::vector<std::unique_ptr<accel::TriangleSearch>> searches_;
  std::vector<Triangles> whole_triangles_;
};

}  // namespace headrace::brep
