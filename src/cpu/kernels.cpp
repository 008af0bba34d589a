#include "cpu/kernels.hpp"

#include <cstdlib>
#include <string_view>
#include <vector>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "headrace/runtime.hpp"

namespace headrace::cpu {

namespace baseline {
extern const Kernels table;
}
#ifdef HEADRACE_X86
namespace avx2 {
extern const Kernels table;
}
namespace avx512 {
extern const Kernels table;
}
#endif

std::span<const Kernels* const> supported_kernels() {
#ifdef HEADRACE_X86
  static constexpr const Kernels* all[] = {&avx512::table, &avx2::table, &baseline::table};
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi2");
  const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return std::span(all).subspan(has_avx512 ? 0 : (has_avx2 ? 1 : 2));
#else
  static constexpr const Kernels* all[] = {&baseline::table};
  return all;
#endif
}

const Kernels& kernels() {
  static const Kernels* const chosen = [] {
    const char* wanted = std::getenv("HEADRACE_SIMD");
    std::vector<std::string_view> names;
    for (const Kernels* candidate : supported_kernels()) {
      names.emplace_back(candidate->name);
      if (wanted == nullptr || *wanted == '\0' || names.back() == wanted) return candidate;
    }
    fail("HEADRACE_SIMD is '{}', but this processor offers: {}", wanted, fmt::join(names, ", "));
  }();
  return *chosen;
}

}  // namespace headrace::cpu

std::string_view headrace::instruction_set() { return cpu::kernels().name; }
