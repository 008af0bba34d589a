#pragma once

#include <optional>
#include <span>
#include <vector>

#include "math/bvh.hpp"
#include "mesh/draft.hpp"
#include "mesh/face_tree.hpp"

namespace headrace::mesh {

/// Faces that can be searched apart from the others: a closed shell, a patch of a sheet, or all the
/// open shells together with their caps.
struct Body {
  std::vector<Index> faces{};
  Aabb box{};
  bool is_sheet = false;
  bool is_closed = true;
  /// Whether it is closed and wound inward.
  bool is_cavity = false;
  /// Whether its own faces may cross, touch or bury each other.
  bool is_tangled = false;
  /// Of a tangled mesh that is one manifold, as seeds_of_contact gives them.
  std::vector<Index> seeds{};
  /// Null unless it is tangled or another body is near.
  std::optional<FaceTree> tree{};
};

/// A mesh's faces in bodies.
class Bodies {
 public:
  /// `kinds` is as in Draft. The faces from `first_cap` on are caps. The vertices and faces must
  /// outlive the bodies.
  Bodies(MeshView mesh, std::span<const FaceKind> kinds, Index first_cap, bool is_one_manifold,
         double tolerance);

  const Body& operator[](Index body) const { return list_[body]; }
  Index body_of(Index face) const { return of_face_[face]; }
  /// False if no face can be buried or coincide with another.
  bool may_meet() const;

  /// Calls `visit(number)` for the bodies whose boxes come within the tolerance of `region`.
  template <class Visit>
  void for_each_near(const Aabb& region, const Visit& visit) const {
    const Aabb reach = region.grown(tolerance_);
    bvh_.search([&](const math::BvhNode& node) { return node.box.overlaps(reach); },
                [&](Index body) {
                  if (list_[body].box.overlaps(reach)) visit(body);
                });
  }

 private:
  void find(std::span<const FaceKind> kinds, Index first_cap);

  MeshView mesh_;
  double tolerance_;
  std::vector<Body> list_;
  std::vector<Index> of_face_;
  math::Bvh<Index> bvh_;
};

}  // namespace headrace::mesh
