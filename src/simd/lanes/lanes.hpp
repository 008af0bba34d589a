#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

// Where Highway 1.0 could choose a target at run time, it marks its NEON functions as needing the
// crypto extension. GCC then refuses to inline them into ours.
#ifdef __aarch64__
#include <hwy/detect_targets.h>
#undef HWY_HAVE_RUNTIME_DISPATCH
#define HWY_HAVE_RUNTIME_DISPATCH 0
#endif
#include <hwy/highway.h>

#include "math/vec3.hpp"

// The files in this folder are compiled once for each instruction set, into the namespace
// HEADRACE_SIMD. They must not instantiate templates from elsewhere on types from elsewhere, as
// std::vector<int> would: the linker might give that copy to code for a lesser processor. A test
// checks their symbols.

namespace headrace::simd::HEADRACE_SIMD {

namespace hn = hwy::HWY_NAMESPACE;

/// Lanes of every type come in this number: one register of floats, or two of doubles.
inline constexpr std::size_t width = HWY_MAX(4, HWY_LANES(float));

template <class T>
struct Registers {
  using Tag = hn::ScalableTag<T>;
  static constexpr std::size_t lanes = HWY_LANES(T);
  static constexpr std::size_t count = width / lanes;
};

/// Builds a Result register by register, from an expression in `i`.
#define HEADRACE_EACH_REGISTER(Result, expression)                                     \
  Result result;                                                                       \
  for (std::size_t i = 0; i < Registers<T>::count; ++i) result.part[i] = (expression); \
  return result

template <class T>
struct Mask {
  hn::Mask<typename Registers<T>::Tag> part[Registers<T>::count];

  friend HEADRACE_KERNEL Mask operator&(Mask a, Mask b) {
    HEADRACE_EACH_REGISTER(Mask, hn::And(a.part[i], b.part[i]));
  }
  friend HEADRACE_KERNEL Mask operator|(Mask a, Mask b) {
    HEADRACE_EACH_REGISTER(Mask, hn::Or(a.part[i], b.part[i]));
  }
  friend HEADRACE_KERNEL Mask operator!(Mask a) {
    HEADRACE_EACH_REGISTER(Mask, hn::Not(a.part[i]));
  }
  friend HEADRACE_KERNEL bool any(Mask a) {
    for (std::size_t i = 1; i < Registers<T>::count; ++i) a.part[0] = hn::Or(a.part[0], a.part[i]);
    return !hn::AllFalse(typename Registers<T>::Tag(), a.part[0]);
  }
};

/// `width` numbers that act as one, so that the formulas in src/kernel apply to them.
template <class T>
struct Lanes {
  using Tag = typename Registers<T>::Tag;

  hn::Vec<Tag> part[Registers<T>::count];

  Lanes() = default;
  template <class Number>
    requires std::is_arithmetic_v<Number>
  HEADRACE_KERNEL explicit Lanes(Number value) {
    for (auto& one : part) one = hn::Set(Tag(), static_cast<T>(value));
  }

  /// 0, 1, 2 and so on.
  HEADRACE_KERNEL static Lanes iota() {
    HEADRACE_EACH_REGISTER(Lanes, hn::Iota(Tag(), static_cast<T>(i * Registers<T>::lanes)));
  }
  HEADRACE_KERNEL static Lanes load(const T* from) {
    HEADRACE_EACH_REGISTER(Lanes, hn::LoadU(Tag(), from + i * Registers<T>::lanes));
  }
  HEADRACE_KERNEL void store(T* to) const {
    for (std::size_t i = 0; i < Registers<T>::count; ++i) {
      hn::StoreU(part[i], Tag(), to + i * Registers<T>::lanes);
    }
  }

#define HEADRACE_BINARY(Result, name, operation)                         \
  friend HEADRACE_KERNEL Result name(Lanes a, Lanes b) {                 \
    HEADRACE_EACH_REGISTER(Result, hn::operation(a.part[i], b.part[i])); \
  }
  HEADRACE_BINARY(Lanes, operator+, Add)
  HEADRACE_BINARY(Lanes, operator-, Sub)
  HEADRACE_BINARY(Lanes, operator*, Mul)
  HEADRACE_BINARY(Lanes, operator/, Div)
  HEADRACE_BINARY(Lanes, operator&, And)
  HEADRACE_BINARY(Lanes, operator|, Or)
  HEADRACE_BINARY(Lanes, operator^, Xor)
  HEADRACE_BINARY(Lanes, min, Min)
  HEADRACE_BINARY(Lanes, max, Max)
  HEADRACE_BINARY(Mask<T>, operator==, Eq)
  HEADRACE_BINARY(Mask<T>, operator<, Lt)
  HEADRACE_BINARY(Mask<T>, operator<=, Le)
  HEADRACE_BINARY(Mask<T>, operator>, Gt)
  HEADRACE_BINARY(Mask<T>, operator>=, Ge)
#undef HEADRACE_BINARY

#define HEADRACE_UNARY(name, operation)                      \
  friend HEADRACE_KERNEL Lanes name(Lanes a) {               \
    HEADRACE_EACH_REGISTER(Lanes, hn::operation(a.part[i])); \
  }
  HEADRACE_UNARY(operator-, Neg)
  HEADRACE_UNARY(abs, Abs)
  HEADRACE_UNARY(sqrt, Sqrt)
  HEADRACE_UNARY(floor, Floor)
#undef HEADRACE_UNARY

  friend HEADRACE_KERNEL Lanes operator<<(Lanes a, int bits) {
    HEADRACE_EACH_REGISTER(Lanes, hn::ShiftLeftSame(a.part[i], bits));
  }
  friend HEADRACE_KERNEL Lanes operator>>(Lanes a, int bits) {
    HEADRACE_EACH_REGISTER(Lanes, hn::ShiftRightSame(a.part[i], bits));
  }
  friend HEADRACE_KERNEL Lanes mul_add(Lanes a, Lanes b, Lanes c) {
    HEADRACE_EACH_REGISTER(Lanes, hn::MulAdd(a.part[i], b.part[i], c.part[i]));
  }
  friend HEADRACE_KERNEL Lanes select(Mask<T> condition, Lanes yes, Lanes no) {
    HEADRACE_EACH_REGISTER(Lanes, hn::IfThenElse(condition.part[i], yes.part[i], no.part[i]));
  }

  friend HEADRACE_KERNEL T least(Lanes a) {
    for (std::size_t i = 1; i < Registers<T>::count; ++i) a.part[0] = hn::Min(a.part[0], a.part[i]);
    return hn::GetLane(hn::MinOfLanes(Tag(), a.part[0]));
  }
  friend HEADRACE_KERNEL T sum(Lanes a) {
    for (std::size_t i = 1; i < Registers<T>::count; ++i) a.part[0] = hn::Add(a.part[0], a.part[i]);
    return hn::GetLane(hn::SumOfLanes(Tag(), a.part[0]));
  }
};

#undef HEADRACE_EACH_REGISTER

using Floats = Lanes<float>;
using Doubles = Lanes<double>;
using Words = Lanes<std::uint32_t>;

/// Applies a scalar function to each lane.
template <class Result, class T, class Function>
HEADRACE_KERNEL Lanes<Result> each_lane(Lanes<T> a, const Function& function) {
  T in[width];
  Result out[width];
  a.store(in);
  for (std::size_t i = 0; i < width; ++i) out[i] = function(in[i]);
  return Lanes<Result>::load(out);
}

HEADRACE_KERNEL Doubles log(Doubles a) {
  return each_lane<double>(a, [](double x) { return math::log(x); });
}

HEADRACE_KERNEL Floats to_floats(Doubles a) {
  return each_lane<float>(a, [](double x) { return static_cast<float>(x); });
}

HEADRACE_KERNEL math::Vec3<Floats> to_floats(const math::Vec3<Doubles>& a) {
  return {to_floats(a.x), to_floats(a.y), to_floats(a.z)};
}

template <class T>
HEADRACE_KERNEL Doubles to_doubles(Lanes<T> a) {
  return each_lane<double>(a, [](T x) { return x; });
}

template <class T>
HEADRACE_KERNEL math::Vec3<Doubles> to_doubles(const math::Vec3<Lanes<T>>& a) {
  return {to_doubles(a.x), to_doubles(a.y), to_doubles(a.z)};
}

HEADRACE_KERNEL Doubles to_double(Words a) {
  // Only signed words convert in one instruction everywhere.
  const auto as_signed = [](std::uint32_t x) { return static_cast<std::int32_t>(x); };
  return each_lane<double>(a ^ Words(0x80000000U), as_signed) + Doubles(0x1p31);
}

/// Words in the low halves of wider lanes, whose high halves mean nothing. That is how the
/// processor multiplies them, so a chain of products needs no shuffling in between.
using SpacedWords = Lanes<std::uint64_t>;

HEADRACE_KERNEL void mul_wide(SpacedWords a, std::uint32_t b, SpacedWords& high, SpacedWords& low) {
  for (std::size_t i = 0; i < Registers<std::uint64_t>::count; ++i) {
#if HWY_TARGET == HWY_SCALAR
    low.part[i].raw = (a.part[i].raw & 0xFFFFFFFF) * b;
#else
    low.part[i] = hn::MulEven(hn::BitCast(Words::Tag(), a.part[i]), hn::Set(Words::Tag(), b));
#endif
    high.part[i] = hn::ShiftRight<32>(low.part[i]);
  }
}

HEADRACE_KERNEL Doubles to_double(SpacedWords a) {
  // The low bits of the double 2^52 count in ones.
  const SpacedWords bits = (a & SpacedWords(0xFFFFFFFF)) | SpacedWords(0x4330000000000000);
  Doubles offset;
  for (std::size_t i = 0; i < Registers<double>::count; ++i) {
    offset.part[i] = hn::BitCast(Doubles::Tag(), bits.part[i]);
  }
  return offset - Doubles(0x1p52);
}

/// For each way to choose among a register's lanes, the numbers of the chosen ones.
struct ChosenLanes {
  static constexpr std::size_t lanes = HWY_MIN(Registers<float>::lanes, 8);

  constexpr ChosenLanes() {
    for (std::size_t mask = 0; mask < 1 << lanes; ++mask) {
      for (std::size_t lane = 0, count = 0; lane < lanes; ++lane) {
        if ((mask >> lane & 1) != 0) numbers[mask][count++] = lane;
      }
    }
  }

  std::uint8_t numbers[1 << lanes][lanes]{};
};

/// The numbers of a register's chosen lanes, and then some others.
HEADRACE_KERNEL hn::Vec<Words::Tag> chosen_lanes(hn::Mask<Floats::Tag> chosen) {
  const Words::Tag words;
  const auto mask = hn::RebindMask(words, chosen);
#if HWY_TARGET <= HWY_AVX3
  return hn::Compress(hn::Iota(words, 0), mask);
#else
  // On these targets Highway's own Compress copies a table to the stack in every call.
  static constexpr ChosenLanes table;
  std::uint8_t bits[8];
  hn::StoreMaskBits(words, mask, bits);
  return hn::PromoteTo(words,
                       hn::LoadU(hn::Rebind<std::uint8_t, Words::Tag>(), table.numbers[bits[0]]));
#endif
}

/// Appends `first + (lane << shift)` for the chosen lanes at `end`, and returns the new end. May
/// write `width` words there.
HEADRACE_KERNEL std::uint32_t* append_if(Mask<float> chosen, std::uint32_t first, int shift,
                                         std::uint32_t* end) {
  const Words::Tag words;
  for (std::size_t i = 0; i < Registers<float>::count; ++i) {
    const auto start = hn::Set(words, first + (i * Registers<float>::lanes << shift));
    hn::StoreU(hn::Add(start, hn::ShiftLeftSame(chosen_lanes(chosen.part[i]), shift)), words, end);
    end += hn::CountTrue(Floats::Tag(), chosen.part[i]);
  }
  return end;
}

/// Likewise appends the chosen lanes of `values`, bit for bit.
HEADRACE_KERNEL float* append_where(Mask<float> chosen, Floats values, float* end) {
  const Floats::Tag floats;
  for (std::size_t i = 0; i < Registers<float>::count; ++i) {
    const auto order = hn::IndicesFromVec(floats, chosen_lanes(chosen.part[i]));
    hn::StoreU(hn::TableLookupLanes(values.part[i], order), floats, end);
    end += hn::CountTrue(floats, chosen.part[i]);
  }
  return end;
}

/// Words chosen by a comparison of floats.
HEADRACE_KERNEL Words select(Mask<float> condition, Words yes, Words no) {
  Mask<std::uint32_t> same;
  for (std::size_t i = 0; i < Registers<float>::count; ++i) {
    same.part[i] = hn::RebindMask(Words::Tag(), condition.part[i]);
  }
  return select(same, yes, no);
}

template <class T>
HEADRACE_KERNEL math::Vec3<Lanes<std::remove_const_t<T>>> load(const math::Vec3<T*>& columns,
                                                               std::size_t row) {
  using Loaded = Lanes<std::remove_const_t<T>>;
  return {Loaded::load(columns.x + row), Loaded::load(columns.y + row),
          Loaded::load(columns.z + row)};
}

template <class T>
HEADRACE_KERNEL void store(const math::Vec3<Lanes<T>>& v, const math::Vec3<T*>& columns,
                           std::size_t row) {
  v.x.store(columns.x + row);
  v.y.store(columns.y + row);
  v.z.store(columns.z + row);
}

/// Reads `width` runs of x, y, z and a fourth number.
HEADRACE_KERNEL void load_quads(const float* quads, math::Vec3<Floats>& v, Floats& fourth) {
  for (std::size_t i = 0; i < Registers<float>::count; ++i) {
    hn::LoadInterleaved4(Floats::Tag(), quads + 4 * i * Registers<float>::lanes, v.x.part[i],
                         v.y.part[i], v.z.part[i], fourth.part[i]);
  }
}

/// `width` vectors, written one at a time and read all at once.
template <class T>
struct StagedVec3 {
  T x[width], y[width], z[width];

  HEADRACE_KERNEL void set(std::size_t lane, const math::Vec3<T>& v) {
    x[lane] = v.x;
    y[lane] = v.y;
    z[lane] = v.z;
  }
  HEADRACE_KERNEL math::Vec3<T> get(std::size_t lane) const { return {x[lane], y[lane], z[lane]}; }
  HEADRACE_KERNEL math::Vec3<Lanes<T>> load() const {
    return {Lanes<T>::load(x), Lanes<T>::load(y), Lanes<T>::load(z)};
  }
  HEADRACE_KERNEL void store(const math::Vec3<Lanes<T>>& v) {
    v.x.store(x);
    v.y.store(y);
    v.z.store(z);
  }
};

HEADRACE_KERNEL std::size_t at_most(std::size_t a, std::size_t b) { return b < a ? b : a; }

}  // namespace headrace::simd::HEADRACE_SIMD
