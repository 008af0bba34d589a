#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cells/cell_mesh.hpp"
#include "headrace/results.hpp"

namespace headrace::results {

/// The chosen blocks as one mesh, with the chosen fields under their new names, and its ghost
/// flags. Its arrays are still in their files. With `at`, it has only the fields that such rows can
/// have.
cells::CellMesh open_result(const std::filesystem::path& path, const ResultOptions& options,
                            std::optional<At> at = {});
/// The same. It borrows the bytes.
cells::CellMesh open_result(const std::vector<ResultBytes>& blocks, const ResultOptions& options);

/// Throws InvalidInput if two choices give different fields one name.
void check_choices(const std::optional<std::vector<FieldChoice>>& choices);

}  // namespace headrace::results
