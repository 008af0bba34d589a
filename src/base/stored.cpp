#include "base/stored.hpp"

#include <utility>

#include <zlib.h>

#include "base/fail.hpp"

namespace headrace {
namespace {

std::uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

StoredWriter::StoredWriter(const StoredFormat& format, std::size_t expected_size)
    : bytes_(format.magic) {
  bytes_.reserve(expected_size);
  put(format.version);
}

std::string StoredWriter::finish() && {
  put(checksum(bytes_));
  return std::move(bytes_);
}

StoredReader::StoredReader(const StoredFormat& format, std::string_view bytes)
    : format_(format), rest_(bytes) {
  if (!bytes.starts_with(format.magic)) {
    fail("stored {}: these bytes are not from {}", format.noun, format.writer);
  }
  rest_.remove_prefix(format.magic.size());
  if (const auto version = take<std::uint32_t>(); version != format.version) {
    fail("stored {}: it has format version {}, and this headrace reads {}; upgrade headrace",
         format.noun, version, format.version);
  }
  constexpr std::size_t trailer = sizeof(std::uint32_t);
  require(rest_.size() >= trailer);
  const std::string_view contents = take_bytes(rest_.size() - trailer);
  require(take<std::uint32_t>() == checksum(bytes.substr(0, bytes.size() - trailer)));
  rest_ = contents;
}

bool StoredReader::take_flag() {
  const auto byte = take<std::uint8_t>();
  require(byte <= 1);
  return byte == 1;
}

void StoredReader::require(bool is_valid) const {
  if (!is_valid) {
    fail("stored {}: the bytes are damaged or cut short; {}", format_.noun, format_.remedy);
  }
}

std::string_view StoredReader::take_bytes(std::size_t count) {
  require(count <= rest_.size());
  const std::string_view bytes = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return bytes;
}

}  // namespace headrace
