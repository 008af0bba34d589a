#pragma once

#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/lazy.hpp"
#include "base/recent_cache.hpp"
#include "cpu/mesh_solid.hpp"
#include "shape/primitive.hpp"

namespace headrace::shape {

struct MeshLeaf {
  std::shared_ptr<const cpu::MeshSolid> solid;
  bool airtight;
};

struct Union {};
struct Intersection {};
struct Complement {};

struct Move {
  Placement placement;
};

struct Repeat {
  Expr spacing;
  std::array<std::int64_t, 3> lower, higher;
};

struct Name {
  std::string name;
};

/// The child in rows where the condition holds, and nothing in the others.
struct Gate {
  Expr condition;
};

struct Assembly;
class Body;
struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// A shape as the user built it. Nodes may be shared, within a shape and between shapes.
struct Node {
  /// The first two have no children, the next two have one or more, and the rest one.
  using Operation =
      std::variant<Primitive, MeshLeaf, Union, Intersection, Complement, Move, Repeat, Name, Gate>;

  Operation operation;
  std::vector<NodePtr> children;
  int dims = 3;
  int depth = 0;
  std::int64_t leaf_count = 1;

  Lazy<std::shared_ptr<const Assembly>> assembly;
  RecentCache<Parameterization, std::shared_ptr<const Body>> bodies;
};

/// Throws InvalidInput if the operation is malformed, or the shape would pass Shape's limits.
NodePtr make_node(Node::Operation operation, std::vector<NodePtr> children = {});

}  // namespace headrace::shape
