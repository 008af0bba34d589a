#pragma once

#include "shape/leaf.hpp"

namespace headrace::shape {

/// Unless `airtight`, the leaf is an open patch, which is a sheet.
LeafPtr make_mesh_leaf(Mesh mesh, bool airtight);

/// The mesh behind the primitive `tetrahedron`, in the unit sphere.
const Mesh& unit_tetrahedron();

}  // namespace headrace::shape
