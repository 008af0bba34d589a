#include "results/store/zarr.hpp"

#include <algorithm>
#include <cstring>

#include <isa-l/crc.h>

#include "cells/scalar.hpp"
#include "io/hash.hpp"

namespace headrace::results::zarr {
namespace {

/// ISA-L leaves the upper halves of the vector registers in use. Until they are cleared, this
/// thread's SSE code runs up to four times slower.
void clear_upper_halves() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper");
#endif
}

std::uint32_t crc32c(std::span<const char> bytes) {
  std::uint32_t sum = ~0U;
  for (std::size_t size = 0; !bytes.empty(); bytes = bytes.subspan(size)) {
    size = std::min<std::size_t>(bytes.size(), 1 << 30);
    // ISA-L only reads the bytes.
    sum = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())),
                      static_cast<int>(size), sum);
  }
  clear_upper_halves();
  return ~sum;
}

OrderedJson named(std::string_view name, const OrderedJson& configuration) {
  return {{"name", name}, {"configuration", configuration}};
}

}  // namespace

void seal(std::span<char> chunk) {
  const std::uint32_t sum = crc32c(chunk.first(chunk.size() - checksum_bytes));
  std::memcpy(chunk.last(checksum_bytes).data(), &sum, checksum_bytes);
}

bool is_sound(std::span<const char> chunk) {
  return crc32c(chunk.first(chunk.size() - checksum_bytes)) ==
         cells::load<std::uint32_t>(chunk.last(checksum_bytes).data());
}

std::string Shard::index() const {
  std::string bytes(16 * chunks() + checksum_bytes, '\0');
  for (std::uint64_t i = 0; i < chunks(); ++i) {
    const std::array entry{i * stride(), stride()};
    std::memcpy(&bytes[16 * i], entry.data(), sizeof entry);
  }
  seal(bytes);
  return bytes;
}

std::string Shard::metadata(const OrderedJson& attributes) const {
  const OrderedJson checked =
      OrderedJson::array({named("bytes", {{"endian", "little"}}), {{"name", "crc32c"}}});
  const OrderedJson sharding{{"chunk_shape", {chunk_rows, width}},
                             {"codecs", checked},
                             {"index_codecs", checked},
                             {"index_location", "end"}};
  return OrderedJson{
             {"zarr_format", 3},
             {"node_type", "array"},
             {"shape", {rows, width}},
             {"data_type", name_of(type)},
             {"chunk_grid",
              named("regular",
                    {{"chunk_shape", {std::max<std::uint64_t>(1, chunks()) * chunk_rows, width}}})},
             {"chunk_key_encoding", named("default", {{"separator", "."}})},
             {"fill_value", 0},
             {"codecs", OrderedJson::array({named("sharding_indexed", sharding)})},
             {"attributes", attributes}}
             .dump(1, ' ', true) +
         '\n';
}

std::string group_metadata(const OrderedJson& attributes) {
  return OrderedJson{{"zarr_format", 3}, {"node_type", "group"}, {"attributes", attributes}}.dump(
             1, ' ', true) +
         '\n';
}

std::string node_name(std::string_view text) {
  constexpr std::size_t most_bytes = 200;
  const bool is_reserved = text.starts_with('.') || text.starts_with("__") ||
                           text == metadata_file || text == "field_data";
  std::string name;
  for (const char c : text) {
    const bool is_unsafe = static_cast<unsigned char>(c) < ' ' ||
                           std::string_view("/\\%\x7F").find(c) != std::string_view::npos;
    name +=
        is_unsafe || (is_reserved && name.empty()) ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  if (!name.empty() && name.size() <= most_bytes) return name;
  return fmt::format("{}%%{:016x}", truncated(name, most_bytes), io::hash_bytes(text));
}

}  // namespace headrace::results::zarr
