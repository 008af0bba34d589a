#include "io/npz_reader.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "base/fail.hpp"

namespace headrace::io {

NpzReader::NpzReader(std::filesystem::path path)
    : path_(std::move(path)), file_(path_, std::ios::binary) {
  if (!file_) throw FileError("read", path_, errno);
  const std::uint64_t file_size = std::filesystem::file_size(path_);
  std::string signature;
  while ((signature = take(4)) == "PK\3\4") {
    require(take(14).substr(4, 2) == std::string(2, '\0'));  // Not compressed.
    std::uint64_t size = take_number(4);
    take(4);
    const std::uint64_t name_bytes = take_number(2);
    const std::uint64_t extra_bytes = take_number(2);
    const std::string name = take(name_bytes);
    const std::string extra = take(extra_bytes);
    if (size == 0xffffffff && extra.size() >= 12) std::memcpy(&size, &extra[4], sizeof size);
    const std::uint64_t start = file_.tellg();
    require(name.ends_with(".npy") && size <= file_size - start);
    read_header(arrays_.emplace_back(Stored{name.substr(0, name.size() - 4)}), start + size);
    file_.seekg(static_cast<std::streamoff>(start + size));
  }
  require(signature == "PK\1\2");
}

void NpzReader::read_header(Stored& array, std::uint64_t end) {
  require(take(8).starts_with("\x93NUMPY\1"));
  const std::string fields = take(take_number(2));
  array.offset = file_.tellg();
  constexpr std::array<std::pair<const char*, DType>, 5> types{{{"'|b1'", DType::boolean},
                                                                {"'<i4'", DType::int32},
                                                                {"'<i8'", DType::int64},
                                                                {"'<f4'", DType::float32},
                                                                {"'<f8'", DType::float64}}};
  const auto has = [&](const char* text) { return fields.find(text) != std::string::npos; };
  const auto type = std::ranges::find_if(types, has, &decltype(types)::value_type::first);
  require(type != types.end() && has("False") && has("(") && array.offset <= end);
  array.dtype = type->second;
  std::uint64_t bytes = size_of(array.dtype);
  const char* last = fields.data() + fields.size();
  for (const char* at = &fields[fields.find('(')] + 1; at < last && *at != ')';) {
    std::int64_t extent = -1;
    at = std::from_chars(at, last, extent).ptr;
    require(extent >= 0 && !__builtin_mul_overflow(bytes, extent, &bytes));
    array.shape.push_back(extent);
    at += std::strspn(at, ", ");
  }
  require(bytes == end - array.offset);
}

std::vector<std::string> NpzReader::names() const {
  std::vector<std::string> all;
  all.reserve(arrays_.size());
  for (const Stored& array : arrays_) all.push_back(array.name);
  return all;
}

Array NpzReader::read(std::string_view name, std::optional<std::int64_t> row) {
  const auto stored = std::ranges::find(arrays_, name, &Stored::name);
  require(stored != arrays_.end() && !stored->shape.empty() && (!row || *row < stored->shape[0]));
  Array array(stored->dtype, {stored->shape.begin() + (row ? 1 : 0), stored->shape.end()});
  file_.seekg(static_cast<std::streamoff>(stored->offset + row.value_or(0) * array.size_bytes()));
  auto* bytes = static_cast<char*>(array.data());
  require(file_.read(bytes, static_cast<std::streamsize>(array.size_bytes())).good());
  const auto is_truth = [](char byte) { return byte == 0 || byte == 1; };
  require(array.dtype() != DType::boolean || std::all_of(bytes, bytes + array.size(), is_truth));
  return array;
}

std::string NpzReader::take(std::size_t bytes) {
  std::string text(bytes, '\0');
  require(file_.read(text.data(), static_cast<std::streamsize>(bytes)).good());
  return text;
}

std::uint64_t NpzReader::take_number(std::size_t bytes) {
  std::uint64_t number = 0;
  std::memcpy(&number, take(bytes).data(), bytes);
  return number;
}

void NpzReader::require(bool is_sound) const {
  if (is_sound) return;
  fail("'{}' is damaged, or was not written by headrace; remove it and write it again",
       path_.string());
}

}  // namespace headrace::io
