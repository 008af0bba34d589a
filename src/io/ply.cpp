#include <algorithm>
#include <cstring>
#include <limits>

#include "base/fail.hpp"
#include "base/visit_dtype.hpp"
#include "io/table.hpp"

namespace headrace::io {
namespace {

/// In the order of DType. PLY has no 64-bit integer.
constexpr std::array<std::string_view, 5> type_names{"uchar", "int", "", "float", "double"};

/// Converts an int64 column to a type that PLY has and that holds its values exactly.
Array without_int64(const std::string& name, const Array& column) {
  if (column.dtype() != DType::int64) return column;
  const auto all_within = [&](std::int64_t limit) {
    return std::ranges::all_of(column.values<std::int64_t>(),
                               [&](std::int64_t n) { return n >= -limit && n <= limit; });
  };
  if (all_within(std::numeric_limits<std::int32_t>::max())) return column.as(DType::int32);
  if (all_within(std::int64_t{1} << 53)) return column.as(DType::float64);
  fail("column {:?} has integers too large for PLY to hold; use .npz or .vtp", name);
}

/// A header is split at white space, and viewers know normals only as nx, ny and nz.
std::string property_name(std::string name) {
  if (std::ranges::count(normal_names, name) > 0) return {'n', name.back()};
  std::ranges::replace_if(name, [](unsigned char c) { return c <= ' ' || c == 0x7f; }, '_');
  return name;
}

std::vector<Scalar> properties_of(const Batch& columns) {
  Batch others;
  for (const auto& [name, array] : columns) {
    if (!is_coordinate(name)) others.set(name, without_int64(name, array));
  }
  std::vector<Scalar> properties(3);
  const Array positions = positions_of(columns);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    properties[axis] = {std::string(axis_names[axis]), positions, 3, axis};
  }
  for (Scalar& scalar : scalars_of(others)) {
    scalar.name = property_name(scalar.name);
    properties.push_back(std::move(scalar));
  }
  require_distinct_names(properties);
  return properties;
}

}  // namespace

void write_ply(const Batch& columns, AtomicFile& file) {
  const std::size_t rows = row_count(columns);
  const std::vector<Scalar> properties = properties_of(columns);
  std::string header =
      fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", rows);
  std::size_t row_bytes = 0;
  for (const Scalar& property : properties) {
    const DType dtype = property.array.dtype();
    header += fmt::format("property {} {}\n", type_names[static_cast<int>(dtype)], property.name);
    row_bytes += size_of(dtype);
  }
  file.write(header + "end_header\n");

  const auto encode_rows = [&](std::size_t begin, std::size_t end, char* out) {
    char* first_field = out;
    for (const Scalar& property : properties) {
      visit_dtype(property.array.dtype(), [&]<class T>(T) {
        for (std::size_t row = begin; row < end; ++row) {
          std::memcpy(first_field + (row - begin) * row_bytes, &property.at<T>(row), sizeof(T));
        }
        first_field += sizeof(T);
      });
    }
    return out + (end - begin) * row_bytes;
  };
  Writer(file, rows).encode(rows, row_bytes, encode_rows);
}

}  // namespace headrace::io
