#pragma once

#include <array>
#include <bit>
#include <optional>
#include <string_view>

#include "cells/scalar.hpp"
#include "readers/words.hpp"

namespace headrace::readers {

using cells::load;
using cells::whole;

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

/// A double holds every count and index within the limits exactly.
inline double load(Scalar type, const char* bytes, std::endian order = std::endian::little) {
  return cells::visit_scalar(
      type, [&]<class T>(T) { return static_cast<double>(load<T>(bytes, order)); });
}

}  // namespace headrace::readers
