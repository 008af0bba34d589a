#pragma once

#include <filesystem>

#include "headrace/source.hpp"
#include "io/npz.hpp"

namespace headrace::dataset {

/// Splits a batch of joined graphs back into single graphs, which it keeps in memory.
Source graphs_in(const std::filesystem::path& file, io::NpzReader& reader);

}  // namespace headrace::dataset
