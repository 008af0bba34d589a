#pragma once

#include <cstdint>
#include <vector>

#include "cpu/inside_test.hpp"

namespace headrace::cpu {

/// Whether a face of a closed mesh is on the boundary of the union of its shells.
enum class FaceState : std::uint8_t {
  exposed,
  buried,
  /// Another shell comes near it, so each of its points must be tested.
  contested,
};

/// One for each face, or none if all are exposed. Faces nearer than `tolerance` coincide.
std::vector<FaceState> face_states(const Mesh& mesh, const InsideTest& inside, double tolerance);

}  // namespace headrace::cpu
