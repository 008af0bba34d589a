#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "headrace/field.hpp"

namespace headrace::cells {

/// The T stored at `bytes`, which need not be aligned.
template <class T>
T load(const char* bytes, std::endian order = std::endian::little) {
  std::array<char, sizeof(T)> copy;
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (order != std::endian::native) std::reverse(copy.begin(), copy.end());
  return std::bit_cast<T>(copy);
}

/// Calls `visitor` with a zero of the C++ type that `type` stands for.
template <class Visitor>
decltype(auto) visit_scalar(Scalar type, Visitor&& visitor) {
  switch (type) {
    case Scalar::i8:
      return visitor(std::int8_t{});
    case Scalar::u8:
      return visitor(std::uint8_t{});
    case Scalar::i16:
      return visitor(std::int16_t{});
    case Scalar::u16:
      return visitor(std::uint16_t{});
    case Scalar::i32:
      return visitor(std::int32_t{});
    case Scalar::u32:
      return visitor(std::uint32_t{});
    case Scalar::i64:
      return visitor(std::int64_t{});
    case Scalar::u64:
      return visitor(std::uint64_t{});
    case Scalar::f32:
      return visitor(0.0F);
    case Scalar::f64:
      break;
  }
  return visitor(0.0);
}

inline bool is_real(Scalar type) { return type >= Scalar::f32; }

/// `value` if it is whole, else -1, which is valid as neither a count nor an index.
inline std::int64_t whole(double value) {
  if (!(std::abs(value) < 0x1p62)) return -1;
  const auto rounded = static_cast<std::int64_t>(value);
  return static_cast<double>(rounded) == value ? rounded : -1;
}

}  // namespace headrace::cells
