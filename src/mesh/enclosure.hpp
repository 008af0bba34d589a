#pragma once

#include <span>
#include <vector>

#include "mesh/edges.hpp"

namespace headrace::mesh {

/// The faces that decide what is inside a mesh: all but its sheets, and caps on the flat openings.
class Enclosure {
 public:
  /// The mesh must outlive the enclosure.
  explicit Enclosure(const Mesh& mesh);

  MeshView solid() const { return {vertices_, has_sheets_ ? own_faces_ : all_faces_}; }
  const Aabb& box() const { return box_; }
  /// Whether the faces are watertight without any caps.
  bool is_closed() const { return flat_caps_.empty() && open_edges_.empty(); }
  std::span<const Face> flat_caps() const { return flat_caps_; }
  /// The edges that the flat caps leave open.
  const std::vector<OpenEdge>& open_edges() const { return open_edges_; }
  /// Whether the faces are wound inward on the whole. Those of no repaired mesh are.
  bool is_inside_out() const;
  /// Of an open mesh: whether some of its shells are closed and wound inward.
  bool has_cavity() const { return has_cavity_; }
  std::size_t bytes() const {
    return bytes_of(own_faces_) + bytes_of(flat_caps_) + bytes_of(open_edges_);
  }

 private:
  void cap_flat_openings();

  std::span<const Point> vertices_;
  std::span<const Face> all_faces_;
  bool has_sheets_;
  bool has_cavity_;
  std::vector<Face> own_faces_;
  Aabb box_;
  std::vector<Face> flat_caps_;
  std::vector<OpenEdge> open_edges_;
};

}  // namespace headrace::mesh
