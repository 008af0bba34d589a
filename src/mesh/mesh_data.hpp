#pragma once

#include "mesh/draft.hpp"

namespace headrace {
namespace mesh {

/// The object that `Mesh::info` refers to, with a field that the public interface leaves out.
struct FullInfo : MeshInfo {
  /// As in Topology. It spares the usual mesh the search for shells that overlap.
  bool is_one_manifold = false;
};

inline const FullInfo& full_info(const Mesh& mesh) {
  return static_cast<const FullInfo&>(mesh.info());
}

/// The mesh in version 1 of its stored form, which has no source faces. Loader fingerprints hash
/// these bytes, so they must never change.
std::string geometry_bytes(const Mesh& mesh);

}  // namespace mesh

struct Mesh::Data {
  /// Computes `info` for a draft whose arrays are checked and whose topology is known.
  explicit Data(mesh::Draft draft);

  MeshArrays arrays;
  mesh::FullInfo info;
  std::vector<std::string> warnings;
};

}  // namespace headrace
