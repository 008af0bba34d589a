#pragma once

#include <filesystem>
#include <span>
#include <utility>

#include "headrace/lineage.hpp"
#include "recipe/dataset/manifest.hpp"

namespace headrace::recipe {

/// A stored item's file, and its row there.
using Address = std::pair<std::size_t, std::int64_t>;

/// Which of a written split's items are copies, from several epochs or from its source. `family`
/// stands for the split. Throws InvalidInput if the folder does not tell.
Lineage stored_lineage(const std::filesystem::path& folder, const Manifest::SplitInfo& part,
                       std::span<const std::filesystem::path> files, std::span<const Address> rows,
                       std::uint64_t family);

}  // namespace headrace::recipe
