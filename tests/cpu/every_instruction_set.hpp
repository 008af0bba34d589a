#pragma once

#include <string>

#include <gtest/gtest.h>

#include "cpu/kernels.hpp"

namespace headrace::test {

class EveryInstructionSet : public testing::TestWithParam<const cpu::Kernels*> {
 protected:
  static const cpu::Kernels& kernels() { return *GetParam(); }
};

}  // namespace headrace::test

#define RUN_ON_EVERY_INSTRUCTION_SET(Suite)                                              \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                      \
                           testing::ValuesIn(headrace::cpu::supported_kernels().begin(), \
                                             headrace::cpu::supported_kernels().end()),  \
                           [](const auto& one) { return std::string(one.param->name); })
