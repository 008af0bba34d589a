#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/document.hpp"
#include "headrace/shape.hpp"

// Numbers, formulas and parameters in a document. `what` is how a message calls the value.

namespace headrace::recipe {

using config::Node;

/// Gives the result of `make`, or its complaint with `place` in front.
template <class Make>
auto located(const config::Place& place, const Make& make) {
  try {
    return make();
  } catch (const InvalidInput& error) {
    place.fail("{}", error.what());
  }
}

/// Throws if `node` is the first piece of a formula: within [...] or {...}, YAML ends a value at
/// any comma that is not in quotes.
void check_not_split(const Node& node);

/// A finite number, which may be written as a formula such as pi/2.
double read_number(const Node& node, std::string_view what);

/// A formula in no variables but `parameters`.
Expr read_formula(const Node& node, std::string_view what,
                  const std::vector<std::string>& parameters);

/// One value for each of `dims` axes. In 1-D the brackets may be left out.
std::vector<const Node*> read_axes(const Node& node, std::string_view what, int dims);

/// The table that the entry `a, b: [[1, 2], [3, 4]]` or `a: [1, 3]` would give, with `rows` as its
/// value.
Parameterization read_table(const config::Entry& entry, const Node& rows);

/// Adds `more`, or throws if it repeats a name.
void add_parameters(Parameterization& all, const Parameterization& more,
                    const config::Place& place);

/// From a mapping of names to numbers, ranges and tables.
Parameterization read_parameters(const Node& node);

/// `parameters`, in the order that `node` asks for.
Parameterization read_order(const Node& node, const Parameterization& parameters);

}  // namespace headrace::recipe
