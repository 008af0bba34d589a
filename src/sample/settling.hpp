#pragma once

#include <vector>

#include "sample/exposure.hpp"
#include "sample/piece.hpp"

namespace headrace::sample {

/// Cuts primitives' faces into pieces, and settles ahead of time those that no other leaf's
/// boundary comes near. The hidden ones are left out. If the body varies or has many leaves, each
/// face is one piece, whose points are all to be tested.
std::vector<Piece> settled_pieces(const shape::Body& body, const std::vector<Face>& faces,
                                  const Exposure& exposure);

}  // namespace headrace::sample
