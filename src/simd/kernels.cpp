#include "simd/kernels.hpp"

#include <cstdlib>
#include <string_view>
#include <vector>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "headrace/runtime.hpp"

namespace headrace::simd {

// Only those that were compiled are defined.
namespace baseline {
extern const Kernels table;
}
namespace avx2 {
extern const Kernels table;
}
namespace avx512 {
extern const Kernels table;
}

std::span<const Kernels* const> supported_kernels() {
  // Never destroyed, for a thread may still be sampling when the process exits.
  static const auto* const supported = [] {
    auto* const found = new std::vector<const Kernels*>;
#ifdef HEADRACE_HAS_AVX512
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("bmi2")) {
      found->push_back(&avx512::table);
    }
#endif
#ifdef HEADRACE_HAS_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2")) {
      found->push_back(&avx2::table);
    }
#endif
#ifdef HEADRACE_HAS_BASELINE
    found->push_back(&baseline::table);
#endif
    return found;
  }();
  return *supported;
}

const Kernels& kernels() {
  static const Kernels* const chosen = [] {
    const char* wanted = std::getenv("HEADRACE_SIMD");
    std::vector<std::string_view> names;
    for (const Kernels* candidate : supported_kernels()) {
      names.emplace_back(candidate->name);
      if (wanted == nullptr || *wanted == '\0' || names.back() == wanted) return candidate;
    }
    fail("HEADRACE_SIMD is '{}', but this processor offers: {}", wanted != nullptr ? wanted : "",
         fmt::join(names, ", "));
  }();
  return *chosen;
}

}  // namespace headrace::simd

std::string_view headrace::instruction_set() { return simd::kernels().name; }
