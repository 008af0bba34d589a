#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/document.hpp"
#include "headrace/shape.hpp"

// Reads numbers, formulas and parameters from YAML. `what` names the value in error messages.

namespace headrace::recipe {

using config::Node;

/// Returns `make()`. An InvalidInput that it throws is rethrown with `place` in front.
template <class Make>
auto located(const config::Place& place, const Make& make) {
  try {
    return make();
  } catch (const InvalidInput& error) {
    place.fail("{}", error.what());
  }
}

/// Throws if `node` is the start of a formula that YAML has split: within [...] or {...}, any comma
/// outside quotes ends a value.
void check_not_split(const Node& node);

/// A finite number, which may be written as a formula such as pi/2.
double read_number(const Node& node, std::string_view what);

/// A formula whose variables are all among `parameters`.
Expr read_formula(const Node& node, std::string_view what,
                  const std::vector<std::string>& parameters);

/// One value for each of `dims` axes. In 1-D the brackets may be left out.
std::vector<const Node*> read_axes(const Node& node, std::string_view what, int dims);

/// A point of `dims` formulas.
Coordinates read_point(const Node& node, std::string_view what, int dims,
                       const std::vector<std::string>& parameters);

/// Reads a table such as `a, b: [[1, 2], [3, 4]]`. The entry's key has the parameters' names.
Parameterization read_table(const config::Entry& entry, const Node& rows);

/// Adds `more` to `all`. Throws if a name is in both.
void add_parameters(Parameterization& all, const Parameterization& more,
                    const config::Place& place);

/// Reads a mapping from names to numbers, ranges and tables.
Parameterization read_parameters(const Node& node);

/// `parameters`, in the order that `node` asks for.
Parameterization read_order(const Node& node, const Parameterization& parameters);

}  // namespace headrace::recipe
