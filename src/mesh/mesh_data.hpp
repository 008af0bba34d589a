#pragma once

#include <string>
#include <vector>

#include "headrace/mesh.hpp"

namespace headrace {

struct Mesh::Data {
  /// Measures `checked`, which has passed `check_arrays`.
  Data(MeshArrays checked, bool closed, std::vector<Repair> repairs,
       std::vector<std::string> sentences);

  MeshArrays arrays;
  MeshInfo info;
  std::vector<std::string> warnings;
};

}  // namespace headrace
