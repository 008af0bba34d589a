#include "io/table.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "base/visit_dtype.hpp"
#include "headrace/runtime.hpp"

namespace headrace::io {
namespace {

constexpr std::size_t longest_name = 1024;
constexpr std::size_t block_bytes = std::size_t{1} << 20;
constexpr std::size_t most_blocks_at_once = 64;

void check_name(const std::string& name) {
  if (name.empty() || name.size() > longest_name) {
    fail("a column's name has {} bytes; give it from 1 to {}", name.size(), longest_name);
  }
  if (to_utf8(name) != name || name.find('\0') != std::string::npos) {
    fail("the column name {:?} is not UTF-8 text; rename it", name);
  }
}

}  // namespace

void check_table(const Batch& columns) {
  if (columns.empty()) fail("there are no columns");
  const Batch::Entry& first = *columns.begin();
  for (const auto& [name, array] : columns) {
    check_name(name);
    if (array.shape().empty() || row_size(array) == 0) {
      fail("column {:?} has shape ({}); give it shape (N,) or (N, components)", name,
           fmt::join(array.shape(), ", "));
    }
    if (array.shape()[0] != first.array.shape()[0]) {
      fail("column {:?} has {} rows but {:?} has {}; all must have the same length", name,
           array.shape()[0], first.name, first.array.shape()[0]);
    }
  }
}

Array positions_of(const Batch& columns) {
  const std::vector<int> axes = coordinate_axes(columns);
  const bool single = std::ranges::all_of(
      axes, [&](int axis) { return columns.at(axis_names[axis]).dtype() == DType::float32; });
  const std::size_t rows = row_count(columns);
  Array positions(single ? DType::float32 : DType::float64, {static_cast<std::int64_t>(rows), 3});
  visit_dtype(positions.dtype(), [&]<class T>(T) {
    const std::span<T> out = positions.values<T>();
    if (axes.size() < 3) std::ranges::fill(out, T(0));
    for (const int axis : axes) {
      const Array column = columns.at(axis_names[axis]).as(positions.dtype());
      const std::span<T> in = column.values<T>();
      for (std::size_t row = 0; row < rows; ++row) out[3 * row + axis] = in[row];
    }
  });
  return positions;
}

std::vector<Scalar> scalars_of(const Batch& columns) {
  std::vector<Scalar> scalars;
  for (const auto& [name, array] : columns) {
    const std::size_t width = row_size(array);
    for (std::size_t k = 0; k < width; ++k) {
      scalars.push_back({width == 1 ? name : fmt::format("{}_{}", name, k), array, width, k});
    }
  }
  return scalars;
}

void require_distinct_names(const std::vector<Scalar>& scalars) {
  std::set<std::string_view> seen;
  for (const Scalar& scalar : scalars) {
    if (!seen.insert(scalar.name).second) {
      fail("two columns would both be named {:?} in this format; rename one", scalar.name);
    }
  }
}

void Writer::encode(std::size_t items, std::size_t item_bytes, const Encoder& encoder) {
  const std::size_t grain = 3 * std::max<std::size_t>(1, block_bytes / item_bytes / 3);
  const std::size_t at_once = std::min(most_blocks_at_once, std::size_t{2} * get_num_threads());
  std::vector<std::vector<char>> buffers(at_once);
  std::vector<std::string_view> blocks(at_once);
  for (std::size_t first = 0; first < items; first += at_once * grain) {
    const std::size_t count = std::min(items - first, at_once * grain);
    {
      const Watcher unwatched({});  // Progress is that of the file, not of these few blocks.
      parallel_ranges("writing", count, grain, [&](std::size_t begin, std::size_t end) {
        std::vector<char>& buffer = buffers[begin / grain];
        buffer.resize((end - begin + 2) * item_bytes);
        blocks[begin / grain] = {buffer.data(), encoder(first + begin, first + end, buffer.data())};
      });
    }
    for (std::size_t i = 0; i * grain < count; ++i) file_.write(blocks[i]);
    done_ += count;
    report_progress("writing", static_cast<double>(done_) / static_cast<double>(total_));
  }
}

std::string_view bytes_of(const Array& array) {
  static_assert(std::endian::native == std::endian::little);
  return {static_cast<const char*>(array.data()), array.size_bytes()};
}

}  // namespace headrace::io
