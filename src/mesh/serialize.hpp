#pragma once

#include <string>

#include "headrace/mesh.hpp"

namespace headrace::mesh {

/// The mesh in version 1 of its stored form, which has no source faces. Loader fingerprints hash
/// these bytes, so they must never change.
std::string geometry_bytes(const Mesh& mesh);

}  // namespace headrace::mesh
