#include "results/store/case_writer.hpp"

#include <algorithm>
#include <set>

#include "base/parallel.hpp"
#include "headrace/errors.hpp"
#include "io/table.hpp"
#include "results/table.hpp"

namespace headrace::results {
namespace {

namespace fs = std::filesystem;

void remove_tree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) throw FileError("remove", path, error.value());
}

/// Removes the entries of `folder` that are not `kept`, such as the arrays of an earlier run.
void remove_others(const fs::path& folder, const std::set<fs::path>& kept) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.is_directory() && !kept.contains(entry.path())) remove_tree(entry.path());
  }
}

}  // namespace

CaseWriter::CaseWriter(fs::path folder, CaseRecord record)
    : folder_(std::move(folder)), record_(std::move(record)) {
  remove_tree(folder_ / zarr::metadata_file);
}

void CaseWriter::begin(std::int64_t rows) {
  record_.rows = rows;
  order_ = Buffer<std::uint32_t>(rows);
  const pipeline::Permutation shuffle = shuffle_of(rows);
  parallel_ranges("shuffling", rows, 1 << 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      order_[i] = static_cast<std::uint32_t>(shuffle(static_cast<std::int64_t>(i)));
  });
}

io::AtomicFile& CaseWriter::add_file(const fs::path& path) {
  constexpr std::size_t most_open = 48;
  if (!pending_.empty()) pending_.back().start_flush();
  if (pending_.size() == most_open) {
    pending_.front().commit();
    pending_.pop_front();
  }
  io::make_folder(path.parent_path());
  io::remove_abandoned_files(path.parent_path());
  return pending_.emplace_back(path);
}

io::AtomicFile& CaseWriter::add_array(const fs::path& array, const zarr::Shard& shard,
                                      const OrderedJson& attributes) {
  add_file(folder_ / array / zarr::metadata_file).write(shard.metadata(attributes));
  return add_file(folder_ / array / zarr::shard_file);
}

void CaseWriter::add_column(const std::string& name, const Array& column) {
  if (record_.columns.empty()) begin(column.shape()[0]);
  const ColumnInfo& info =
      record_.columns.emplace_back(ColumnInfo{name, column.dtype(), column.shape()[1]});
  const zarr::Shard shard = record_.shard_of(info);
  io::AtomicFile& file =
      add_array(folder_of(info), shard, {{"name", name}, {"statistics", statistics_of(column)}});
  io::Writer(file, shard.chunks())
      .encode(shard.chunks(), shard.stride(), [&](std::size_t begin, std::size_t end, char* out) {
        for (std::size_t chunk = begin; chunk < end; ++chunk, out += shard.stride()) {
          const std::size_t count =
              std::min<std::size_t>(chunk_rows, order_.size() - chunk * chunk_rows);
          gather(column, Positions(order_).subspan(chunk * chunk_rows, count), out);
          std::fill(out + count * shard.row_bytes(), out + shard.stride(), 0);
          zarr::seal({out, shard.stride()});
        }
        return out;
      });
  file.write(shard.index());
  file.start_flush();
}

void CaseWriter::add_field_data(const Field& field) {
  if (record_.field_data.empty()) {
    add_file(folder_ / folder_of(field).parent_path() / zarr::metadata_file)
        .write(zarr::group_metadata(OrderedJson::object()));
  }
  record_.field_data.push_back({field.name, field.type, field.tuples, field.components});
  const zarr::Shard shard = shard_of(field);
  io::AtomicFile& file = add_array(folder_of(field), shard, {{"name", field.name}});
  if (field.tuples > 0) {
    std::string chunk(field.bytes());
    chunk.resize(shard.stride());
    zarr::seal(chunk);
    file.write(chunk);
  }
  file.write(shard.index());
}

void CaseWriter::finish(int dimension) {
  record_.dimension = dimension;
  for (io::AtomicFile& file : pending_) file.commit();
  pending_.clear();
  std::set<fs::path> kept;
  for (const ColumnInfo& column : record_.columns) kept.insert(folder_ / folder_of(column));
  for (const Field& field : record_.field_data)
    kept.insert({folder_ / folder_of(field), folder_ / folder_of(field).parent_path()});
  remove_others(folder_, kept);
  remove_others(folder_ / folder_of(Field()).parent_path(), kept);
  add_file(folder_ / zarr::metadata_file).write(record_.metadata());
  pending_.back().commit();
}

}  // namespace headrace::results
