#pragma once

#include "mesh/draft.hpp"

namespace headrace {
namespace mesh {

/// What `Mesh::info` refers to. The rest is kept out of the public interface.
struct FullInfo : MeshInfo {
  /// As in Topology. It spares the usual mesh the search for shells that overlap.
  bool is_one_sheet = false;
};

inline const FullInfo& full_info(const Mesh& mesh) {
  return static_cast<const FullInfo&>(mesh.info());
}

}  // namespace mesh

struct Mesh::Data {
  /// Computes `info` for a draft whose arrays are checked and whose topology is known.
  explicit Data(mesh::Draft draft);

  MeshArrays arrays;
  mesh::FullInfo info;
  std::vector<std::string> warnings;
};

}  // namespace headrace
