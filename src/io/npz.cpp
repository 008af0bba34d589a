#include <fmt/ranges.h>

#include "io/formats.hpp"
#include "io/writer.hpp"
#include "io/zip.hpp"

namespace headrace::io {
namespace {

std::string descriptor_of(DType dtype) {
  if (dtype == DType::boolean) return "|b1";
  const bool real = dtype == DType::float32 || dtype == DType::float64;
  return fmt::format("<{}{}", real ? 'f' : 'i', size_of(dtype));
}

/// Version 1.0 of numpy.lib.format, padded so that the data start at a multiple of 64 bytes.
std::string npy_header(const Array& array) {
  std::string fields = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   descriptor_of(array.dtype()), fmt::join(array.shape(), ", "),
                                   array.shape().size() == 1 ? "," : "");
  constexpr std::size_t prefix_bytes = 10;
  fields.append(63 - (prefix_bytes + fields.size()) % 64, ' ');
  fields += '\n';
  std::string header = "\x93NUMPY";
  header += {1, 0, static_cast<char>(fields.size()), static_cast<char>(fields.size() >> 8)};
  return header + fields;
}

}  // namespace

void write_npz(const Contents& contents, AtomicFile& file) {
  std::vector<ZipMember> members;
  for (const auto& [name, array] : contents.columns) {
    members.push_back({name + ".npy", npy_header(array), bytes_of(array)});
  }
  write_zip(members, file);
}

}  // namespace headrace::io
