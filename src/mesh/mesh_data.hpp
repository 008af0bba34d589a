#pragma once

#include "base/lazy.hpp"
#include "mesh/draft.hpp"

namespace headrace {
namespace mesh {

/// The mesh in version 1 of its stored form, which has no source faces and no kinds. Loader
/// fingerprints hash these bytes, so they must never change.
std::string geometry_bytes(const Mesh& mesh);

}  // namespace mesh

struct Mesh::Data {
  /// For a draft whose arrays are checked, and whose topology and kinds are known.
  explicit Data(mesh::Draft draft);

  MeshArrays arrays;
  /// For each face. Empty if all are solids'.
  std::vector<mesh::FaceKind> kinds;
  std::size_t sheet_faces;
  /// As in Topology.
  bool is_one_manifold;
  /// All of `info` but the volume, which takes a search for faces that are buried.
  MeshInfo summary;
  Lazy<MeshInfo> info;
  std::vector<std::string> warnings;
};

}  // namespace headrace
