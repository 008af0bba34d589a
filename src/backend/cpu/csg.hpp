#pragma once

#include "backend/cpu/block.hpp"
#include "kernel/program.hpp"

namespace headrace::cpu {

/// Builds the meshes' search structures on all threads. Otherwise the first block to need one
/// builds it on its own thread.
void prepare(const kernel::Program& program, const kernel::Query& query = {});

/// The shape's hit in each row. A union takes the hit of its greatest term.
void evaluate(const kernel::Program& program, const Rows& rows, const kernel::Query& query,
              const HitColumns& out);

/// Writes a positive number for each row that is inside, counting seams buried in a union.
void evaluate_membership(const kernel::Program& program, const Rows& rows, double* inside);

}  // namespace headrace::cpu
