#include "io/npz.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include <fmt/ranges.h>

#include "io/table.hpp"

namespace headrace::io {
namespace {

/// NumPy's type strings, in the order of DType.
constexpr std::array descriptors{"'|b1'", "'<i4'", "'<i8'", "'<f4'", "'<f8'"};

/// Version 1.0 of numpy.lib.format, padded so that the data start at a multiple of 64 bytes.
std::string npy_header(const Array& array) {
  std::string fields =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}",
                  descriptors[static_cast<int>(array.dtype())], fmt::join(array.shape(), ", "),
                  array.shape().size() == 1 ? "," : "");
  constexpr std::size_t prefix_bytes = 10;
  fields.append(63 - (prefix_bytes + fields.size()) % 64, ' ');
  fields += '\n';
  std::string header = "\x93NUMPY";
  header += {1, 0, static_cast<char>(fields.size()), static_cast<char>(fields.size() >> 8)};
  return header + fields;
}

}  // namespace

void write_npz(const Batch& columns, AtomicFile& file) {
  std::vector<ZipMember> members;
  for (const auto& [name, array] : columns) {
    members.push_back({name + ".npy", npy_header(array), bytes_of(array)});
  }
  write_zip(members, file);
}

NpzReader::NpzReader(std::filesystem::path path, ZipReader::Headers headers)
    : archive_(std::move(path), headers) {
  for (const ZipReader::Entry& entry : archive_.entries()) {
    require(entry.name.ends_with(".npy"));
    names_.push_back(entry.name.substr(0, entry.name.size() - 4));
  }
}

NpzReader::Header NpzReader::open(std::string_view name) {
  const std::size_t entry = std::ranges::find(names_, name) - names_.begin();
  if (entry == names_.size()) archive_.fail_damaged(fmt::format("it has no array {:?}", name));
  archive_.open(entry);
  std::string prefix(10, '\0');
  archive_.read(prefix);
  require(prefix.starts_with("\x93NUMPY\1"));
  std::uint16_t length = 0;
  std::memcpy(&length, &prefix[8], sizeof length);
  std::string fields(length, '\0');
  archive_.read(fields);

  const auto has = [&](const char* text) { return fields.find(text) != std::string::npos; };
  const auto type = std::ranges::find_if(descriptors, has);
  require(type != descriptors.end() && has("False") && has("("));
  Header header{static_cast<DType>(type - descriptors.begin()), {}};
  std::uint64_t bytes = size_of(header.dtype);
  const char* last = fields.data() + fields.size();
  for (const char* at = &fields[fields.find('(')] + 1; at < last && *at != ')';) {
    std::int64_t extent = -1;
    at = std::from_chars(at, last, extent).ptr;
    require(extent >= 0 && !__builtin_mul_overflow(bytes, extent, &bytes));
    header.shape.push_back(extent);
    at += std::strspn(at, ", ");
  }
  require(!header.shape.empty() &&
          bytes == archive_.entries()[entry].size - prefix.size() - length);
  return header;
}

Array NpzReader::take(DType dtype, Array::Extents shape) {
  Array array(dtype, std::move(shape));
  const std::span bytes(static_cast<char*>(array.data()), array.size_bytes());
  archive_.read(bytes);
  const auto is_truth = [](char byte) { return byte == 0 || byte == 1; };
  require(dtype != DType::boolean || std::ranges::all_of(bytes, is_truth));
  return array;
}

Array NpzReader::read(std::string_view name) {
  Header header = open(name);
  Array array = take(header.dtype, std::move(header.shape));
  archive_.finish();
  return array;
}

Array NpzReader::read_unchecked_row(std::string_view name, std::int64_t row) {
  Header header = open(name);
  require(row < header.shape.front());
  header.shape.erase(header.shape.begin());
  std::uint64_t row_bytes = size_of(header.dtype);
  for (const std::int64_t extent : header.shape) row_bytes *= extent;
  if (row * row_bytes > 0) archive_.skip(row * row_bytes);
  return take(header.dtype, std::move(header.shape));
}

void NpzReader::require(bool is_valid) const {
  if (!is_valid) archive_.fail_damaged("a member is no array that headrace writes");
}

}  // namespace headrace::io
