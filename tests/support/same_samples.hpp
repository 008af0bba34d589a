#pragma once

#include <algorithm>

#include <gtest/gtest.h>

#include "headrace/sample.hpp"

namespace headrace::test {

/// Expects two shapes to have the same parts and parameters, and to sample the same bits.
inline void expect_same_samples(const Shape& a, const Shape& b, bool has_interior = true) {
  EXPECT_EQ(a.parts(), b.parts());
  EXPECT_EQ(a.parameterization(), b.parameterization());
  const auto compare = [](const Batch& from_a, const Batch& from_b) {
    ASSERT_EQ(from_a.names(), from_b.names());
    for (const auto& [name, column] : from_a) {
      EXPECT_TRUE(std::ranges::equal(column.values<double>(), from_b.at(name).values<double>()))
          << name;
    }
  };
  compare(sample_boundary(a, 64), sample_boundary(b, 64));
  if (has_interior) compare(sample_interior(a, 64), sample_interior(b, 64));
}

}  // namespace headrace::test
