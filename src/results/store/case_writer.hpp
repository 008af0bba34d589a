#pragma once

#include <filesystem>
#include <list>
#include <string>

#include "base/memory.hpp"
#include "io/atomic_file.hpp"
#include "results/store/records.hpp"

namespace headrace::results {

/// Writes one case's group, a column at a time. The case counts as unfinished from the writer's
/// making until `finish` returns, whenever the process is killed.
class CaseWriter {
 public:
  /// `record` gets its rows, columns and field data as they are added.
  CaseWriter(std::filesystem::path folder, CaseRecord record);

  /// Shuffles the column.
  void add_column(const std::string& name, const Array& column);
  void add_field_data(const Field& field);
  void finish(int dimension);

 private:
  void begin(std::int64_t rows);
  io::AtomicFile& add_array(const std::filesystem::path& array, const zarr::Shard& shard,
                            const OrderedJson& attributes);
  io::AtomicFile& add_file(const std::filesystem::path& path);

  std::filesystem::path folder_;
  CaseRecord record_;
  Buffer<std::uint32_t> order_;
  /// Files are committed late, so that the disk writes them while the next columns are made.
  std::list<io::AtomicFile> pending_;
};

}  // namespace headrace::results
