#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "headrace/array.hpp"

namespace headrace {

/// The types of number that a file can hold.
enum class Scalar : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

/// Bytes in one number.
constexpr std::size_t size_of(Scalar type) {
  constexpr std::array<std::uint8_t, 10> sizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

/// NumPy's name for the type.
constexpr std::string_view name_of(Scalar type) {
  constexpr std::array<std::string_view, 10> names{"int8",    "uint8",  "int16", "uint16",
                                                   "int32",   "uint32", "int64", "uint64",
                                                   "float32", "float64"};
  return names[static_cast<std::size_t>(type)];
}

/// A boolean is a byte.
constexpr Scalar scalar_of(DType dtype) {
  constexpr std::array types{Scalar::u8, Scalar::i32, Scalar::i64, Scalar::f32, Scalar::f64};
  return types[static_cast<std::size_t>(dtype)];
}

/// A named array of a simulation result, in the file's own type.
struct Field {
  std::string name;
  Scalar type = Scalar::f64;
  /// There is one tuple for each cell or point, or any number in field data.
  std::int64_t tuples = 0;
  std::int64_t components = 1;
  /// The tuples, one after another. Null where a field is only described.
  std::shared_ptr<void> data{};

  std::string_view bytes() const {
    return {static_cast<const char*>(data.get()), tuples * components * size_of(type)};
  }
};

}  // namespace headrace
