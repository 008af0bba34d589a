#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/atomic_file.hpp"

namespace headrace::io {

/// A file in an archive: `head`, then `body`.
struct ZipMember {
  std::string name;
  std::string head;
  std::string_view body;
};

/// Writes an uncompressed archive with fixed dates. Sizes and offsets from `zip64_from` up are
/// stored in the 64-bit form. Some readers take the 32-bit fields as signed, hence the default.
void write_zip(const std::vector<ZipMember>& members, AtomicFile& file,
               std::uint64_t zip64_from = std::uint64_t{1} << 31);

}  // namespace headrace::io
