#include "results/draw.hpp"

#include <algorithm>
#include <numeric>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/progress.hpp"
#include "base/visit_dtype.hpp"

namespace headrace::results {
namespace {

/// A draw keeps one in so many of the rows that it reads. Two rows of a chunk then come together in
/// at most a third of the draws that have either.
constexpr std::uint64_t rows_read_per_row = 3;

/// The i-th of a stream of whole numbers below `end`. The bias is under end / 2^64.
std::uint64_t below(Key key, std::uint64_t i, std::uint64_t end) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>(Wide{Key(key.bits() + i).bits()} * end >> 64);
}

/// Brings `count` random items to the front, by Fisher and Yates.
void choose_front(std::span<std::uint32_t> items, std::size_t count, Key key) {
  for (std::size_t i = 0; i < count; ++i)
    std::swap(items[i], items[i + below(key, i, items.size() - i)]);
}

/// `count` different numbers below `size`, each equally likely, from a few random chunks.
Buffer<std::uint32_t> choose_by_chunks(std::uint64_t size, std::uint64_t count, Key key) {
  const std::uint64_t whole_chunks = size / chunk_rows, rest = size % chunk_rows;
  const std::uint64_t chunks = (rows_read_per_row * count + chunk_rows - 1) / chunk_rows;
  if (chunks >= whole_chunks) {
    Buffer<std::uint32_t> all(size);
    std::iota(all.begin(), all.end(), 0);
    choose_front(all, count, key);
    return all;
  }
  Buffer<std::uint32_t> pool(chunks * chunk_rows + rest);
  const pipeline::Permutation chunk_order(static_cast<std::int64_t>(whole_chunks), key.child(0));
  for (std::uint64_t i = 0; i <= chunks; ++i) {
    const std::uint64_t chunk =
        i < chunks ? chunk_order(static_cast<std::int64_t>(i)) : whole_chunks;
    const std::span<std::uint32_t> rows =
        std::span(pool).subspan(i * chunk_rows, i < chunks ? chunk_rows : rest);
    std::iota(rows.begin(), rows.end(), static_cast<std::uint32_t>(chunk * chunk_rows));
  }
  // The last chunk is short, and in the draw for sure would be too likely. It gives its exact share
  // of the rows on average, and they go to random places.
  const std::uint64_t from_rest = (count * rest + below(key.child(1), 0, size)) / size;
  const std::span<std::uint32_t> last = std::span(pool).last(rest);
  choose_front(std::span(pool).first(chunks * chunk_rows), count - from_rest, key.child(2));
  choose_front(last, from_rest, key.child(3));
  for (std::uint64_t i = 0, end = count - from_rest; i < from_rest; ++i, ++end) {
    pool[end] = last[i];
    std::swap(pool[end], pool[below(key.child(4), i, end + 1)]);
  }
  return pool;
}

Buffer<std::uint32_t> choose_by_weight(const std::vector<double>& cumulative, std::uint64_t count,
                                       Key key) {
  Buffer<std::uint32_t> chosen(count);
  for (std::uint64_t i = 0; i < count; ++i) {
    // Above 0 and up to the total, so that a row of no size is never found.
    const double at = static_cast<double>(below(key, i, std::uint64_t{1} << 53) + 1) * 0x1p-53 *
                      cumulative.back();
    chosen[i] =
        static_cast<std::uint32_t>(std::ranges::lower_bound(cumulative, at) - cumulative.begin());
  }
  return chosen;
}

}  // namespace

template <class Visit>
void Population::scan(const Table& table, const std::string& name, const Visit& visit) const {
  constexpr std::int64_t step = 256 * chunk_rows;
  std::vector<std::uint32_t> positions;
  for (std::int64_t first = 0; first < size_; first += step) {
    report_progress("scanning", static_cast<double>(first) / static_cast<double>(size_));
    positions.resize(std::min(step, size_ - first));
    for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = position_of(first + i);
    const Array values = table.take({&name, 1}, positions).at(name);
    visit_dtype(values.dtype(), [&]<class T>(T) {
      const std::span<const T> numbers = values.values<T>();
      for (std::size_t i = 0; i < positions.size(); ++i) visit(positions[i], numbers[i]);
    });
  }
}

Population::Population(const Table& table, std::optional<std::int64_t> count, bool is_weighted,
                       const AxisRanges& bounds)
    : size_(table.rows), count_(count) {
  keep_within(table, bounds);
  if (!count) {
    sort_by_row(table);
  } else if (is_weighted) {
    weigh(table);
  } else if (size_ < *count) {
    fail(
        "{} has {} rows{}, too few for a draw of {}; lower num_points, or draw with weighted, "
        "which may repeat rows",
        table.layout.source, size_, size_ < table.rows ? " within the bounds" : "", *count);
  }
}

void Population::keep_within(const Table& table, const AxisRanges& bounds) {
  for (std::size_t axis = 0; axis < bounds.size(); ++axis) {
    const auto& range = bounds[axis];
    if (!range) continue;
    std::vector<std::uint32_t> kept;
    scan(table, std::string(axis_names[axis]),
         [&, low = (*range)[0], high = (*range)[1]](std::uint32_t position, double at) {
           if (at >= low && at <= high) kept.push_back(position);
         });
    if (kept.empty())
      fail<SamplingError>("{} has no rows within the bounds; widen them", table.layout.source);
    members_ = std::move(kept);
    size_ = std::ssize(members_);
  }
}

void Population::weigh(const Table& table) {
  cumulative_.reserve(size_);
  double total = 0;
  scan(table, "area", [&](std::uint32_t, double area) { cumulative_.push_back(total += area); });
  if (!(total > 0))
    fail<SamplingError>("{} has no row of any size, so none can be drawn by weight",
                        table.layout.source);
}

void Population::sort_by_row(const Table& table) {
  constexpr std::uint32_t none = UINT32_MAX;
  std::vector<std::uint32_t> by_row;
  scan(table, "row", [&](std::uint32_t position, auto number) {
    const auto row = static_cast<std::uint32_t>(number);
    if (row >= by_row.size()) by_row.resize(std::size_t{row} + 1, none);
    by_row[row] = position;
  });
  std::erase(by_row, none);
  members_ = std::move(by_row);
}

Batch Population::draw(const Table& table, std::span<const std::string> names, Key key) const {
  if (!count_) return table.take(names, members_);
  const std::int64_t count = *count_;
  const bool is_weighted = !cumulative_.empty();
  require_room(4.0 * static_cast<double>(count) * static_cast<double>(names.size()));
  Buffer<std::uint32_t> chosen =
      is_weighted ? choose_by_weight(cumulative_, count, key) : choose_by_chunks(size_, count, key);
  const std::span<std::uint32_t> positions = std::span(chosen).first(count);
  for (std::uint32_t& position : positions) position = position_of(position);
  Batch rows = table.take(names, positions);

  const Array& area = rows.at("area");
  const double scale =
      (is_weighted ? cumulative_.back() : static_cast<double>(size_)) / static_cast<double>(count);
  visit_dtype(area.dtype(), [&]<class T>(T) {
    for (T& value : area.values<T>()) value = static_cast<T>(is_weighted ? scale : scale * value);
  });
  return rows;
}

}  // namespace headrace::results
