#pragma once
#include "headrace/mesh.hpp"
namespace headrace::mesh {
inline std::string geometry_bytes(const Mesh& m) { return m.serialize(); }
}  // namespace headrace::mesh
