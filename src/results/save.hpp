#pragma once

#include <filesystem>

#include "cells/cell_mesh.hpp"
#include "headrace/batch.hpp"

namespace headrace::results {

/// As Result::save.
void save_mesh(const cells::CellMesh& mesh, const std::filesystem::path& path,
               const Batch& cell_data, const Batch& point_data);

}  // namespace headrace::results
