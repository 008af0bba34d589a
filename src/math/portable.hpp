#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

// A kernel is a template over its number type: a scalar on CUDA and in plain code, lanes on the
// CPU's fast path. It selects instead of branching, and never allocates or throws. This file gives
// scalars the functions that simd/lanes/lanes.hpp gives lanes.

#ifdef __CUDACC__
#define HEADRACE_KERNEL __host__ __device__ __forceinline__
#else
// Always inlined, so that a copy built for AVX-512 can never be linked into baseline code.
#define HEADRACE_KERNEL inline __attribute__((always_inline))
#endif

namespace headrace::math {}

// Kernels use the vector algebra as their own.
namespace headrace::kernel {
using namespace math;
}

namespace headrace::math {

template <class T>
  requires std::is_arithmetic_v<T>
HEADRACE_KERNEL T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}

HEADRACE_KERNEL float min(float a, float b) { return b < a ? b : a; }
HEADRACE_KERNEL double min(double a, double b) { return b < a ? b : a; }
HEADRACE_KERNEL float max(float a, float b) { return a < b ? b : a; }
HEADRACE_KERNEL double max(double a, double b) { return a < b ? b : a; }
HEADRACE_KERNEL float abs(float x) { return ::fabsf(x); }
HEADRACE_KERNEL double abs(double x) { return ::fabs(x); }
HEADRACE_KERNEL float sqrt(float x) { return ::sqrtf(x); }
HEADRACE_KERNEL double sqrt(double x) { return ::sqrt(x); }
HEADRACE_KERNEL double floor(double x) { return ::floor(x); }
HEADRACE_KERNEL double log(double x) { return ::log(x); }
HEADRACE_KERNEL double to_double(std::uint32_t x) { return x; }

// a * b + c, which lanes and CUDA fuse; and the count and the lowest place of a word's ones.
#ifdef __CUDA_ARCH__
HEADRACE_KERNEL float mul_add(float a, float b, float c) { return ::fmaf(a, b, c); }
HEADRACE_KERNEL double mul_add(double a, double b, double c) { return ::fma(a, b, c); }
HEADRACE_KERNEL int count_ones(std::uint32_t word) { return __popc(word); }
HEADRACE_KERNEL int lowest_one(std::uint32_t word) { return __ffs(word) - 1; }
#else
HEADRACE_KERNEL float mul_add(float a, float b, float c) { return a * b + c; }
HEADRACE_KERNEL double mul_add(double a, double b, double c) { return a * b + c; }
HEADRACE_KERNEL int count_ones(std::uint32_t word) { return __builtin_popcount(word); }
HEADRACE_KERNEL int lowest_one(std::uint32_t word) { return __builtin_ctz(word); }
#endif

/// The whole 64-bit product, in two words.
HEADRACE_KERNEL void mul_wide(std::uint32_t a, std::uint32_t b, std::uint32_t& high,
                              std::uint32_t& low) {
  const std::uint64_t product = std::uint64_t{a} * b;
  high = static_cast<std::uint32_t>(product >> 32);
  low = static_cast<std::uint32_t>(product);
}

template <class Real>
HEADRACE_KERNEL Real clamp(Real x, Real low, Real high) {
  return min(max(x, low), high);
}

}  // namespace headrace::math
