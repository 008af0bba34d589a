#include "results/store/stored_table.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "base/memory.hpp"
#include "base/progress.hpp"

namespace headrace::results {
namespace {

namespace fs = std::filesystem;

/// An array's shard, open for reading.
class ShardReader {
 public:
  ShardReader(const fs::path& path, const zarr::Shard& shard, const fs::path& group)
      : file_(path), shard_(shard), group_(group) {
    if (file_.size() != shard.file_bytes()) {
      refuse(fmt::format("it has {} bytes and should have {}, so it is cut short or damaged",
                         file_.size().value_or(0), shard.file_bytes()));
    }
  }

  /// Reads consecutive chunks with their checksums.
  void read(std::uint64_t first, std::size_t count, char* out) const {
    if (!file_.read_at(first * shard_.stride(), {out, count * shard_.stride()}))
      refuse("it is cut short");
    for (std::size_t i = 0; i < count; ++i) {
      if (zarr::is_sound({out + i * shard_.stride(), shard_.stride()})) continue;
      refuse(fmt::format("chunk {} does not match its checksum, so it is damaged", first + i));
    }
  }

  /// Only other readers need the index.
  void check_index() const {
    const std::string expected = shard_.index();
    std::string found(expected.size(), '\0');
    file_.read_at(shard_.chunks() * shard_.stride(), found);
    if (found != expected)
      refuse("the index of its chunks does not match its checksum, so it is damaged");
  }

 private:
  [[noreturn]] void refuse(std::string_view fault) const {
    fail("'{}': {}; copy it again, or delete '{}' and run prepare again", file_.path().string(),
         fault, group_.string());
  }

  File file_;
  zarr::Shard shard_;
  const fs::path& group_;
};

/// A field of the whole case, which is read only if it is asked for.
class FieldBytes final : public cells::Bytes {
 public:
  FieldBytes(fs::path group, Field field)
      : Bytes(field.bytes().size()), group_(std::move(group)), field_(std::move(field)) {}

  void read(std::uint64_t offset, std::span<char> out) const override {
    const zarr::Shard shard = shard_of(field_);
    const ShardReader reader(group_ / folder_of(field_) / zarr::shard_file, shard, group_);
    Buffer<char> chunk(shard.stride());
    reader.read(0, 1, chunk.data());
    std::copy_n(&chunk[offset], out.size(), out.data());
  }

 private:
  fs::path group_;
  Field field_;
};

/// Positions grouped by chunk, so that each column's chunks are read once, in order.
struct ReadPlan {
  struct Move {
    /// The row within the stretch, and the place in the result.
    std::uint32_t from, to;
  };
  /// Consecutive chunks, which one call reads.
  struct Stretch {
    std::uint32_t first_chunk, chunks, end_move;
  };
  static constexpr std::uint32_t most_chunks = 16;

  ReadPlan(Positions positions, std::size_t chunk_count) : moves(positions.size()) {
    std::vector<std::uint32_t> next(chunk_count);
    for (const std::uint32_t position : positions) ++next[position / chunk_rows];
    for (std::uint32_t chunk = 0, total = 0; chunk < chunk_count; ++chunk) {
      if (next[chunk] == 0) continue;
      total += std::exchange(next[chunk], total);
      const bool goes_on = !stretches.empty() &&
                           stretches.back().first_chunk + stretches.back().chunks == chunk &&
                           stretches.back().chunks < most_chunks;
      if (!goes_on) stretches.push_back({chunk, 0, 0});
      ++stretches.back().chunks;
      stretches.back().end_move = total;
    }
    for (std::uint32_t i = 0; i < positions.size(); ++i)
      moves[next[positions[i] / chunk_rows]++] = {positions[i], i};
    Move* move = moves.data();
    for (const Stretch& stretch : stretches) {
      for (; move != moves.data() + stretch.end_move; ++move)
        move->from -= stretch.first_chunk * chunk_rows;
    }
  }

  Buffer<Move> moves;
  std::vector<Stretch> stretches;
};

class StoredTable final : public Table {
 public:
  StoredTable(fs::path folder, CaseRecord record, const std::string& source)
      : folder_(std::move(folder)), record_(std::move(record)) {
    rows = record_.rows;
    layout = record_.layout(source);
    columns = record_.columns;
    for (const ColumnInfo& column : columns)
      files_.push_back(folder_ / folder_of(column) / zarr::shard_file);
    for (const Field& field : record_.field_data) {
      field_data.push_back({field.name,
                            static_cast<std::uint64_t>(field.components),
                            {std::make_shared<FieldBytes>(folder_, field), field.type}});
    }
  }

  Batch take(std::span<const std::string> names, Positions positions) const override {
    const ReadPlan plan(positions, (rows + chunk_rows - 1) / chunk_rows);
    Batch taken;
    for (const std::string& name : names) {
      report_progress("reading",
                      static_cast<double>(taken.size()) / static_cast<double>(names.size()));
      const std::size_t number =
          std::ranges::find(columns, name, &ColumnInfo::name) - columns.begin();
      if (number == columns.size())
        fail("'{}' has no column {}, so it is damaged", folder_.string(), excerpt(name));
      taken.set(name, read_column(number, plan));
    }
    return taken;
  }

  std::vector<Moments> moments(const ColumnInfo& column) const override {
    return read_moments(folder_, column);
  }

  std::size_t bytes() const override { return 1024 * (columns.size() + field_data.size()); }

 private:
  Array read_column(std::size_t number, const ReadPlan& plan) const {
    const ColumnInfo& column = columns[number];
    const zarr::Shard shard = record_.shard_of(column);
    const ShardReader reader(files_[number], shard, folder_);
    if (plan.moves.size() == shard.rows) reader.check_index();
    const Array result(column.dtype, {std::ssize(plan.moves), column.width});
    Buffer<char> chunks(std::min<std::uint64_t>(ReadPlan::most_chunks, shard.chunks()) *
                        shard.stride());
    std::uint32_t done = 0;
    for (const ReadPlan::Stretch& stretch : plan.stretches) {
      reader.read(stretch.first_chunk, stretch.chunks, chunks.data());
      // Dropping the checksums makes the rows one array.
      const std::size_t chunk_bytes = shard.stride() - zarr::checksum_bytes;
      for (std::size_t i = 1; i < stretch.chunks; ++i)
        std::memmove(&chunks[i * chunk_bytes], &chunks[i * shard.stride()], chunk_bytes);
      const ReadPlan::Move* const moves = &plan.moves[done];
      copy_rows(
          stretch.end_move - done, shard.row_bytes(),
          [moves, from = chunks.data()](std::size_t i, auto bytes) {
            return from + moves[i].from * bytes;
          },
          [moves, to = static_cast<char*>(result.data())](std::size_t i, auto bytes) {
            return to + moves[i].to * bytes;
          });
      done = stretch.end_move;
    }
    return result;
  }

  fs::path folder_;
  CaseRecord record_;
  std::vector<fs::path> files_;
};

}  // namespace

std::unique_ptr<Table> stored_table(const fs::path& folder, const CaseRecord& record,
                                    const std::string& source) {
  return std::make_unique<StoredTable>(folder, record, source);
}

bool has_all_arrays(const fs::path& folder, const CaseRecord& record) {
  const auto is_whole = [&](const fs::path& array, const zarr::Shard& shard) {
    std::error_code absent;
    return fs::file_size(folder / array / zarr::shard_file, absent) == shard.file_bytes() &&
           fs::exists(folder / array / zarr::metadata_file, absent);
  };
  return std::ranges::all_of(record.columns,
                             [&](const ColumnInfo& column) {
                               return is_whole(folder_of(column), record.shard_of(column));
                             }) &&
         std::ranges::all_of(record.field_data, [&](const Field& field) {
           return is_whole(folder_of(field), shard_of(field));
         });
}

}  // namespace headrace::results
