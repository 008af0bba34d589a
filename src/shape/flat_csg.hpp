#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "shape/node.hpp"

namespace headrace::shape {

using kernel::Term;

inline Term operator~(Term term) {
  term.negated = !term.negated;
  return term;
}

/// One copy of a leaf, with what the nodes above it do to it.
struct Instance {
  /// Null for all of space, which stands for a gate.
  const Leaf* leaf = nullptr;
  /// Absent if nothing has moved the leaf.
  std::optional<Placement> placement{};
  /// If set, the leaf is there only in rows where this holds.
  std::optional<Expr> gate{};
  /// The leaf's parts, as they have been renamed. A leaf of a cut's mask has none.
  std::vector<std::string> parts{};
  bool is_mask = false;
};

/// A flattened CSG tree. Transforms and names are pushed down to the leaves, and only unions and
/// complements are left above them: a & b is ~(~a | ~b). It points into the shape's nodes.
struct FlatCsg {
  Term add_leaf(Instance leaf) {
    instances.push_back(std::move(leaf));
    return {static_cast<std::uint32_t>(instances.size() - 1)};
  }
  Term add_union(std::vector<Term> terms) {
    unions.push_back(std::move(terms));
    return {static_cast<std::uint32_t>(unions.size() - 1), false};
  }

  int dims = 3;
  std::vector<Instance> instances;
  /// A union comes after the unions within it, which are always negated. A union that was merged
  /// into its parent has no terms, and nothing refers to it.
  std::vector<std::vector<Term>> unions;
  Term root;
  kernel::Cut cut;
  std::vector<std::string> parts;

  /// The parameters that sizes and transforms depend on.
  std::vector<std::string> variables;
  /// Conditions that could not be checked without the parameters' values.
  std::vector<Requirement> requirements;
  /// The profiles that are revolved, none of which may cross its axis.
  std::vector<NodePtr> revolved;
};

/// Whether the term is a union of lines, planes and open patches, which bound nothing together.
bool is_union_of_sheets(const FlatCsg& csg, Term term);

const FlatCsg& flat_csg_of(const Shape& shape);

/// Whether `name` is `part`, or one of its dotted ancestors.
inline bool selects(std::string_view name, std::string_view part) {
  return part.starts_with(name) && (part.size() == name.size() || part[name.size()] == '.');
}

bool selects_any(const std::vector<std::string>& names, std::string_view part);

/// Throws InvalidInput, which lists the shape's parts, if a name selects none of them.
void check_parts(const FlatCsg& csg, const std::vector<std::string>& wanted);

}  // namespace headrace::shape
