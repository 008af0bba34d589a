#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "accel/area_table.hpp"
#include "accel/inside_test.hpp"
#include "accel/triangle_search.hpp"
#include "base/device_copies.hpp"
#include "base/lazy.hpp"
#include "base/recent_cache.hpp"
#include "mesh/union/boundary.hpp"

namespace headrace::accel {

/// A mesh with its acceleration structures. Each is built when first needed, so sampling only the
/// surface of a sound mesh builds no wide BVH.
///
/// The boundary is the mesh's faces, less what is buried or coincides with another face. Members
/// that take `with_baffles` otherwise leave out the sheets that lie within a solid.
class MeshIndex {
 public:
  /// Unless `airtight`, every face is taken for a sheet's.
  explicit MeshIndex(Mesh mesh, bool airtight = true, const Kernels& chosen = simd::kernels());

  const Mesh& mesh() const { return mesh_; }
  /// False if all the faces are sheets'. Members that concern the inside must not be called then.
  bool has_solid() const { return has_solid_; }
  const mesh::Enclosure& enclosure() const;

  /// Builds now, on all threads, what queries will need. A query would build it too, but within a
  /// parallel task, and so on one thread.
  void prepare(bool with_baffles, bool with_inside_test) const;
  /// Writes 1 for each point inside, and -1 for each outside.
  void classify(std::size_t count, Columns3 points, double* signs) const;
  /// Of the boundary. Throws InvalidInput if the mesh has no area.
  const TriangleSearch& search(bool with_baffles) const;

  /// Whether some of the boundary may have the same on both its sides.
  bool may_have_sheets() const;
  /// Whether a triangle of the boundary is known to have solid on both its sides, or on neither.
  bool is_baffle(std::uint32_t triangle) const;
  bool is_sheet(std::uint32_t triangle) const;
  /// The part of the boundary that has solid behind it. It is watertight if the enclosure is
  /// closed.
  mesh::MeshView solid_boundary() const;

  const Region& region() const;
  /// `parts` is as for AreaTable.
  std::shared_ptr<const AreaTable> area_table(const std::vector<bool>& parts,
                                              bool with_baffles) const;

  /// All that a query reads, with BVHs of another width. The view points into `bvhs` and the index.
  struct Flat {
    kernel::SolidView view{};
    std::vector<WideBvh> bvhs{};
  };
  /// Without a solid, the view has only a boundary.
  Flat flat(std::size_t width, bool with_baffles) const;

  DeviceCopies device_copies;

 private:
  /// The triangles that a search may be of. A sound mesh has only the first.
  enum Faces : std::uint8_t { untrimmed, all_trimmed, trimmed_but_baffles, shimmed };

  struct Trimmed {
    mesh::UnionBoundary boundary;
    std::vector<std::int32_t> source_faces;
    std::vector<std::uint32_t> parts;
  };

  const std::optional<Trimmed>& trimmed() const;
  Faces boundary_faces(bool with_baffles) const;
  /// Of a mesh that has both solids and sheets, the untrimmed faces are those of the solids.
  Triangles triangles(Faces faces) const;
  const TriangleSearch& search_of(Faces faces) const;
  /// The faces whose crossings are counted, which are untrimmed or shimmed.
  Faces enclosing_faces() const;
  const InsideTest& inside_test(Faces faces) const;
  const InsideTest& inside_test() const { return inside_test(enclosing_faces()); }

  Mesh mesh_;
  bool has_solid_;
  const Kernels& kernels_;
  Lazy<mesh::Enclosure> enclosure_;
  Lazy<std::optional<Trimmed>> trimmed_;
  Lazy<TriangleSearch> searches_[4];
  Lazy<InsideTest> inside_tests_[2];
  Lazy<Region> region_;
  RecentCache<std::pair<std::vector<bool>, Faces>, AreaTable> area_tables_;
};

}  // namespace headrace::accel
