#pragma once

#include <array>
#include <string>
#include <vector>

#include "kernel/primitives.hpp"
#include "shape/symbolic.hpp"

namespace headrace::shape {

/// A smooth piece of boundary, as formulas in the parameters and in two numbers from 0 to 1.
struct Patch {
  /// u, v, and the cosine and sine of each as a share of a turn. No parameter has such a name.
  static inline const std::array<std::string, 6> variables{" u",     " v",     " cos_u",
                                                           " sin_u", " cos_v", " sin_v"};

  std::string part;
  Vector position;
  /// Outward, of unit length.
  Vector normal;
  /// Area for each unit of u times v. It depends on at most one of them; if it does, it is periodic
  /// and greatest at 0 or a quarter.
  Expr density;
};

/// A point, widened by an ellipse in x and y, and then by a ball.
struct Lump {
  Vector centre;
  Expr along_x{}, along_y{}, ball{};
};

/// Everything that is known about one primitive, as data.
struct Primitive {
  /// From these two, make_primitive gives it again.
  std::string name{};
  std::vector<Expr> arguments{};

  int dims = 3;
  kernel::Form form = kernel::Form::box;
  std::vector<Expr> operands{};
  std::vector<Patch> patches{};
  /// They have the same convex hull as the patches.
  std::vector<Lump> hull{};
  Expr volume{};
  std::vector<Requirement> requirements{};

  /// An open primitive's inside is endless along x, in one direction or both, but its patches end
  /// at a box. These are that box's operands; other primitives have none.
  std::vector<Expr> outline{};
  /// It is a single face, with a half-space behind it.
  bool is_sheet = false;
};

/// `name` is that of the function in headrace/primitives.hpp, and `arguments` are its own, with
/// three for each Coordinates. Throws InvalidInput.
Primitive make_primitive(std::string name, std::vector<Expr> arguments);

}  // namespace headrace::shape
