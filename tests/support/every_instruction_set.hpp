#pragma once

#include <string>

#include <gtest/gtest.h>

#include "simd/kernels.hpp"

namespace headrace::test {

class EveryInstructionSet : public testing::TestWithParam<const simd::Kernels*> {
 protected:
  static const simd::Kernels& kernels() { return *GetParam(); }
};

}  // namespace headrace::test

#define RUN_ON_EVERY_INSTRUCTION_SET(Suite)                                               \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                       \
                           testing::ValuesIn(headrace::simd::supported_kernels().begin(), \
                                             headrace::simd::supported_kernels().end()),  \
                           [](const auto& one) { return std::string(one.param->name); })
