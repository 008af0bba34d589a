#pragma once

#include <vector>

#include "mesh/repair/survey.hpp"

// For the edges at which solids touch. Both steps need each of the survey's patches to be wound
// alike already. `turned` marks the faces that have been reversed since the survey.

namespace headrace::mesh {

/// Where patches that meet are wound against each other, and their shapes show them to be solids
/// that touch, winds them as such. A sound mesh is left as it is.
void wind_touching_solids(MeshArrays& mesh, Survey& survey, std::vector<bool>& turned);

/// Joins the survey's patches, two by two, into shells.
void pair_at_junctions(const MeshArrays& mesh, Survey& survey, const std::vector<bool>& turned);

}  // namespace headrace::mesh
