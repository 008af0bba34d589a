#pragma once

#include "cpu/mesh_solid.hpp"

namespace headrace::shape {

class Body {
 public:
  Body(Mesh mesh, bool is_airtight) : solid(std::move(mesh)), airtight(is_airtight) {}

  cpu::MeshSolid solid;
  bool airtight;
};

}  // namespace headrace::shape
