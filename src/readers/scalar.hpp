#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "readers/words.hpp"

namespace headrace::readers {

/// The T stored at `bytes`, which need not be aligned.
template <class T>
T load(const char* bytes, std::endian order = std::endian::little) {
  std::array<char, sizeof(T)> copy;
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (order != std::endian::native) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<T>(copy);
}

enum class Scalar : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

/// The type that PLY or VTK means by `name`, in any letter case.
inline std::optional<Scalar> scalar_named(std::string_view name) {
  constexpr std::array<std::pair<Scalar, std::string_view>, 10> spellings{{
      {Scalar::i8, "int8 char signed_char"},
      {Scalar::u8, "uint8 uchar unsigned_char"},
      {Scalar::i16, "int16 short"},
      {Scalar::u16, "uint16 ushort unsigned_short"},
      {Scalar::i32, "int32 int vtkidtype"},  // Legacy VTK narrows its ids as it writes them.
      {Scalar::u32, "uint32 uint unsigned_int"},
      {Scalar::i64, "int64 long"},
      {Scalar::u64, "uint64 ulong unsigned_long"},
      {Scalar::f32, "float32 float"},
      {Scalar::f64, "float64 double"},
  }};
  if (starts_with_word(name, "vtktype")) name.remove_prefix(7);
  for (const auto& [type, names] : spellings) {
    if (is_one_of(name, names)) return type;
  }
  return std::nullopt;
}

inline std::size_t size_of(Scalar type) {
  constexpr std::array<std::uint8_t, 10> sizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

/// A double holds every count and index within the limits exactly.
inline double load(Scalar type, const char* bytes, std::endian order = std::endian::little) {
  switch (type) {
    case Scalar::i8:
      return load<std::int8_t>(bytes);
    case Scalar::u8:
      return load<std::uint8_t>(bytes);
    case Scalar::i16:
      return load<std::int16_t>(bytes, order);
    case Scalar::u16:
      return load<std::uint16_t>(bytes, order);
    case Scalar::i32:
      return load<std::int32_t>(bytes, order);
    case Scalar::u32:
      return load<std::uint32_t>(bytes, order);
    case Scalar::i64:
      return static_cast<double>(load<std::int64_t>(bytes, order));
    case Scalar::u64:
      return static_cast<double>(load<std::uint64_t>(bytes, order));
    case Scalar::f32:
      return load<float>(bytes, order);
    default:
      return load<double>(bytes, order);
  }
}

/// `value` if it is whole, else -1, which is valid as neither a count nor an index.
inline std::int64_t whole(double value) {
  if (!(std::abs(value) < 0x1p62)) return -1;
  const auto rounded = static_cast<std::int64_t>(value);
  return static_cast<double>(rounded) == value ? rounded : -1;
}

/// An array in the form in which a file stored it. Numbers from text are kept as doubles.
struct Numbers {
  std::string bytes{};
  Scalar type = Scalar::f64;
  std::endian order = std::endian::native;

  std::size_t size() const { return bytes.size() / size_of(type); }
  double operator[](std::size_t i) const {
    return load(type, bytes.data() + i * size_of(type), order);
  }
  void append_double(double value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
};

}  // namespace headrace::readers
