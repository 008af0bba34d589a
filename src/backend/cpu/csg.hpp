#pragma once

#include "backend/cpu/block.hpp"
#include "kernel/program.hpp"

namespace headrace::cpu {

/// Builds the meshes' search structures on all threads. Otherwise the first block to need one
/// builds it on its own thread.
void prepare(const kernel::Program& program, const kernel::Query& query = {kernel::Detail::sign});

/// The CSG bound in each row: a union takes the value of its greatest term. The bound has the
/// shape's sign, and is never farther from 0 than the true distance. Beside the value, a
/// combination of leaves gives only the gradient and, if `out` has that column too, the leaf.
void evaluate(const kernel::Program& program, const Rows& rows, const kernel::Query& query,
              const HitColumns& out);

/// In each row, a leaf whose value is given.
struct GivenLeaves {
  const double* leaves = nullptr;
  const double* values = nullptr;
};

/// The bound with those values.
void evaluate_with(const kernel::Program& program, const Rows& rows, const kernel::Query& query,
                   GivenLeaves given, double* values);

/// Writes a positive number for each row that is inside. A seam that is buried in a union is
/// inside, and what rounding leaves of a flush cut is not.
void evaluate_membership(const kernel::Program& program, const Rows& rows, double* inside);

}  // namespace headrace::cpu
