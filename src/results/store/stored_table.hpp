#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "results/store/records.hpp"
#include "results/table.hpp"

namespace headrace::results {

/// The case in `folder`, which messages call `source`. It reads only the chunks that it is asked
/// for, and checks each. No file is kept open.
std::unique_ptr<Table> stored_table(const std::filesystem::path& folder, const CaseRecord& record,
                                    const std::string& source);

/// Whether every array's file is there, with its full size.
bool has_all_arrays(const std::filesystem::path& folder, const CaseRecord& record);

}  // namespace headrace::results
