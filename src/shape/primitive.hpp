#pragma once

#include <array>
#include <string>
#include <vector>

#include "math/circle.hpp"
#include "shape/leaf.hpp"

namespace headrace::shape {

/// A smooth piece of boundary, as formulas in the parameters and in two numbers from 0 to 1.
struct PatchFormulas {
  /// The names of kernel::Patch's own inputs. No parameter's name starts with a space.
  static inline const std::array<std::string, kernel::Patch::own_input_count> variables{
      " u", " v", " cos_u", " sin_u", " cos_v", " sin_v"};

  Vector position;
  /// Outward, of unit length.
  Vector normal;
  /// Area for each unit of u times v. It depends on at most one of the two; if it does, it is
  /// periodic and greatest at 0 or a quarter.
  Expr density;
};

/// A primitive as data. The traits' name and arguments are enough to make it again.
struct Primitive : Leaf::Traits {
  // As in kernel::Leaf.
  kernel::Form form = kernel::Form::box;
  std::vector<Expr> operands;
  std::vector<Expr> patch_bounds;
  std::int8_t normal_sign = 1;

  /// One for each of the traits' parts, in the order in which the form numbers them.
  std::vector<PatchFormulas> patches;
  /// They have the same convex hull as the patches.
  std::vector<Lump> hull;
  Expr volume;
};

/// `name` is that of the function in headrace/primitives.hpp, and `arguments` are its own, with
/// three for each Coordinates. Throws InvalidInput.
LeafPtr make_primitive(std::string name, std::vector<Expr> arguments);

LeafPtr make_primitive_leaf(Primitive primitive);

/// The corners, with neighbours that only rounding keeps apart made equal. Throws InvalidInput if
/// the polygon crosses or touches itself.
std::vector<math::Vec2<double>> simple_polygon(std::vector<math::Vec2<double>> corners);

}  // namespace headrace::shape
