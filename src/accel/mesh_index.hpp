#pragma once

#include <atomic>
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
#include "mesh/creases.hpp"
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
  bool is_airtight() const { return airtight_; }
  /// False if all the faces are sheets'. Members that concern the inside must not be called then.
  bool has_solid() const { return has_solid_; }
  const mesh::Enclosure& enclosure() const;
  /// Whether it has a solid, whose faces are watertight.
  bool is_closed() const { return has_solid_ && enclosure().is_closed(); }

  /// Builds now, on all threads, what queries will need. A query would build it too, but within a
  /// parallel task, and so on one thread.
  void prepare(bool with_baffles, bool with_inside_test) const;
  const InsideTest& inside_test() const { return inside_test(enclosing_faces()); }
  /// Of the boundary. Throws InvalidInput if the mesh has no area.
  const TriangleSearch& search(bool with_baffles) const;

  // What mesh_query.hpp needs to answer before the mesh is trimmed. Faces are the mesh's own.

  /// False for small meshes, for assemblies that are closed or seem to overlap, and where cavities
  /// may empty faces.
  bool defers_trimming() const;
  const TriangleSearch& uncut_search() const { return search_of(uncut); }
  const TriangleSearch& solid_search() const { return search_of(solid_faces()); }
  const InsideTest& uncut_inside_test() const { return inside_test(solid_faces()); }
  double contact_tolerance() const;
  bool is_sheet_face(std::uint32_t face) const;
  /// Counts checks that trimming would have spared, and trims once they have cost as much.
  void pay_toward_trimming(std::size_t checks) const;
  bool is_trimming_known() const { return trimmed_.if_built() != nullptr; }
  bool is_known_uncut() const { return is_trimming_known() && !trimmed(); }
  // These two trim the mesh.
  bool has_shims() const { return enclosing_faces() == shimmed; }
  bool keeps_whole(std::uint32_t face, bool with_baffles) const;

  /// Whether some of the boundary may have the same on both its sides.
  bool may_have_sheets() const;
  /// Whether a triangle of the boundary is known to have solid on both its sides, or on neither.
  bool is_baffle(std::uint32_t triangle) const;
  bool is_sheet(std::uint32_t triangle) const;
  /// The part of the boundary that has solid behind it. It is watertight if the enclosure is
  /// closed.
  mesh::MeshView solid_boundary() const;

  const Region& region() const;
  /// As InsideTest::quick_volume, for a mesh with a solid. Absent too if it should be trimmed.
  std::optional<double> quick_volume() const;
  /// `parts` is as for AreaTable.
  std::shared_ptr<const AreaTable> area_table(const std::vector<bool>& parts,
                                              bool with_baffles) const;
  /// Of the boundary.
  std::shared_ptr<const std::vector<mesh::Crease>> creases(double angle) const;

  /// All that a query reads, with BVHs of another width. The view points into the rest and the
  /// index.
  struct Flat {
    kernel::SolidView view{};
    std::vector<WideBvh> bvhs{};
    InsideTest::Flat inside{};
  };
  /// Without a solid, the view has only a boundary.
  Flat flat(std::size_t width, bool with_baffles) const;
  /// What the mesh and the structures that are built so far hold.
  std::size_t bytes() const;

  DeviceCopies device_copies;

 private:
  /// The triangles that a search may be of. A sound mesh has only the first.
  enum Faces : std::uint8_t { uncut, uncut_solids, all_trimmed, trimmed_but_baffles, shimmed };

  struct Trimmed {
    mesh::UnionBoundary boundary;
    std::vector<std::int32_t> source_faces;
    std::vector<std::uint32_t> parts;
    /// For each of the mesh's faces, its number in the boundary, or no_index if it is not there
    /// whole.
    std::vector<std::uint32_t> places;
  };

  const std::optional<Trimmed>& trimmed() const;
  Faces boundary_faces(bool with_baffles) const;
  Faces solid_faces() const;
  /// Whether any of a thousand points of the faces has solid just ahead.
  bool seems_buried() const;
  Triangles triangles(Faces faces) const;
  const TriangleSearch& search_of(Faces faces) const;
  /// The faces whose crossings are counted, which are the solids' or shimmed.
  Faces enclosing_faces() const;
  const InsideTest& inside_test(Faces faces) const;
  /// The test that a query starts with.
  const InsideTest& first_inside_test() const;

  Mesh mesh_;
  bool airtight_, has_solid_;
  const Kernels& kernels_;
  Lazy<mesh::Enclosure> enclosure_;
  Lazy<std::optional<Trimmed>> trimmed_;
  Lazy<TriangleSearch> searches_[5];
  Lazy<InsideTest> inside_tests_[2];
  Lazy<Region> region_;
  Lazy<std::optional<double>> quick_volume_;
  Lazy<double> contact_tolerance_;
  Lazy<bool> seems_buried_;
  mutable std::atomic<std::size_t> checks_{0};
  RecentCache<std::pair<std::vector<bool>, Faces>, AreaTable> area_tables_;
  RecentCache<double, std::vector<mesh::Crease>, 2> creases_;
};

}  // namespace headrace::accel
