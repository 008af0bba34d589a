#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shape/node.hpp"

namespace headrace::shape {

/// One copy of a primitive or a mesh, where it ends up. With neither, it is all of space.
struct LeafSpec {
  const Primitive* primitive = nullptr;
  const MeshLeaf* mesh = nullptr;
  /// Absent if nothing has moved it.
  std::optional<Placement> placement{};
  /// If set, the leaf is there only in rows where this holds.
  std::optional<Expr> gate{};
  /// For each patch of the primitive or part of the mesh. A mesh without parts has one, unnamed.
  std::vector<std::string> parts{};
};

/// A leaf or a union of terms, or the complement of either.
struct Term {
  std::uint32_t index = 0;
  bool is_leaf = true;
  bool negated = false;
};

/// A shape with its transforms and names pushed down to its leaves, and only unions and
/// complements above them: a & b is ~(~a | ~b). It points into the nodes that it was made from.
struct Assembly {
  int dims = 3;
  std::vector<LeafSpec> leaves;
  /// Each comes after the unions within it. A term that is a union is always negated.
  std::vector<std::vector<Term>> unions;
  Term root;
  std::vector<std::string> parts;
  /// The parameters that sizes and transforms depend on.
  std::vector<std::string> variables;
  /// Those that could not be checked without the parameters' values.
  std::vector<Requirement> requirements;
};

const Assembly& assembly_of(const Shape& shape);

}  // namespace headrace::shape
