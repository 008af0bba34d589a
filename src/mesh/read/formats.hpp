#pragma once

#include "mesh/read/builder.hpp"
#include "mesh/read/input.hpp"

// Each reader takes its file from the first byte, and throws InvalidInput if it is malformed.

namespace headrace::mesh {

void read_binary_stl(Input& input, Builder& builder);
void read_ascii_stl(Input& input, Builder& builder);
void read_obj(Input& input, Builder& builder);

}  // namespace headrace::mesh
