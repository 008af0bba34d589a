#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/cuda/launch.hpp"
#include "kernel/philox.hpp"

// The files in this folder are what one thread does for one row. nvcc compiles them for the GPU,
// and the C++ compiler for the host's stand-in. None of them recurses.

#ifdef __CUDACC__
/// For functions too large to copy to every place that calls them.
#define HEADRACE_ROUTINE __host__ __device__ __noinline__ inline
#else
#define HEADRACE_ROUTINE inline
#endif

#ifdef __CUDA_ARCH__
#define HEADRACE_UNROLL _Pragma("unroll")
#else
#define HEADRACE_UNROLL
#endif

namespace headrace::cuda {

using kernel::Detail;
using kernel::Query;
using kernel::Verdict;
using math::Vec3d;
using Hit = kernel::Hit<double>;

/// The members of a Hit that a search through a CSG tree carries along.
struct Field {
  double value;
  Vec3d gradient;
  std::uint32_t leaf = 0;
};

struct Candidate {
  Vec3d point;
  /// What drawing it has already shown.
  Verdict verdict = Verdict::test_each;
  // On a boundary: the normal, and the patch and the uniform number that gave the point.
  Vec3d normal{};
  const kernel::Patch* patch = nullptr;
  double u = 0;
};

/// A thread's own numbers, interleaved with its neighbours' so that accesses coalesce.
struct Slots {
  HEADRACE_KERNEL double& operator[](std::size_t i) const { return first[i * stride]; }
  HEADRACE_KERNEL Slots after(std::size_t count) const { return {first + count * stride, stride}; }

  double* first;
  std::size_t stride;
};

/// The values of some formulas.
struct Operands {
  HEADRACE_KERNEL double operator()(int i) const { return first[i * stride]; }

  const double* first;
  std::size_t stride;
};

struct Stack {
  HEADRACE_KERNEL void push(double value) { slots[size++] = value; }
  HEADRACE_KERNEL double pop() { return slots[--size]; }

  Slots slots;
  std::uint32_t size = 0;
};

/// A program with one row's values of its parameters, and room to work.
struct Row {
  /// The result holds until the next tape is run.
  template <class Input>
  HEADRACE_ROUTINE Operands run(const kernel::Formulas& tape, const Input& input) const {
    kernel::run_row(tape, input, operands, registers);
    return {operands.first, operands.stride};
  }
  HEADRACE_KERNEL Operands evaluate(const kernel::Formulas& formulas) const {
    if (!formulas.varies()) return {formulas.constants.data, 1};
    return run(formulas, [slots = parameters](std::uint32_t i) { return slots[i]; });
  }

  const kernel::Program& program;
  Slots parameters, registers, operands, stack;
};

HEADRACE_KERNEL Row row_for(const kernel::Program& program, const Launch& launch,
                            std::uint32_t thread) {
  const Slots parameters{launch.workspace + thread, launch.threads};
  const Slots registers = parameters.after(launch.each.parameters);
  const Slots operands = registers.after(launch.each.registers);
  return {program, parameters, registers, operands, operands.after(launch.each.operands)};
}

/// One row of a stream, worked out as its columns are asked for.
class Uniforms {
 public:
  HEADRACE_KERNEL Uniforms(const kernel::StreamView& stream, std::uint64_t index)
      : stream_(stream), index_(index) {}

  HEADRACE_KERNEL double operator()(std::uint32_t column) {
    if (column < stream_.sobol.size + stream_.halton.size) return spread(stream_, column, index_);
    if (column / 4 != group_) {
      group_ = column / 4;
      words_ = kernel::random_words(stream_.key, group_, index_, std::uint32_t{0});
    }
    return kernel::to_unit(words_.word[column % 4]);
  }

 private:
  HEADRACE_ROUTINE static double spread(const kernel::StreamView& stream, std::uint32_t column,
                                        std::uint64_t index) {
    const auto number = static_cast<double>(index);
    if (!stream.halton.empty()) return kernel::halton(stream.halton[column], number, number);
    const kernel::SobolAxis& axis = stream.sobol[column];
    return kernel::sobol(axis, sobol_digits(axis, static_cast<std::uint32_t>(index)), index);
  }

  const kernel::StreamView& stream_;
  std::uint64_t index_;
  std::uint32_t group_ = ~0U;
  kernel::Words4<std::uint32_t> words_{};
};

HEADRACE_KERNEL void draw_parameters(const Row& row, Uniforms& uniform, std::uint32_t first,
                                     const kernel::TableRows& among) {
  for (std::uint32_t i = 0; i < row.program.parameters.size; ++i) {
    const kernel::Parameter& parameter = row.program.parameters[i];
    if (parameter.rows == 1) {
      row.parameters[i] = parameter.in_row(0);
      continue;
    }
    const double number = uniform(first + parameter.draw);
    const bool is_narrowed = !among.rows.empty() && parameter.draw == among.draw;
    row.parameters[i] = parameter.drawn(is_narrowed ? among.narrowed(number) : number);
  }
}

HEADRACE_KERNEL double rounded(double x, kernel::Precision precision) {
#ifdef __CUDA_ARCH__
  const auto single = static_cast<float>(x);
#else
  // GCC 12 drops the two conversions when it vectorises neighbouring calls.
  const volatile auto single = static_cast<float>(x);
#endif
  return precision == kernel::Precision::single ? single : x;
}
HEADRACE_KERNEL Vec3d rounded(const Vec3d& p, kernel::Precision precision) {
  return {rounded(p.x, precision), rounded(p.y, precision), rounded(p.z, precision)};
}

}  // namespace headrace::cuda
