#include "recipe/values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/text.hpp"

namespace headrace::recipe {
namespace {

Expr parse(const Node& node, std::string_view what) {
  if (!node.is_scalar() || node.is_null()) node.refuse(what, "a number");
  check_not_split(node);
  Expr formula = located(node.place, [&] { return Expr::parse(node.text); });
  if (formula.is_condition()) node.refuse(what, "a number");
  if (!std::isfinite(formula.value().value_or(0))) node.refuse(what, "a finite number");
  return formula;
}

std::vector<std::string> names_in(const config::Entry& entry) {
  std::vector<std::string> names;
  for (std::size_t start = 0; start <= entry.key.size();) {
    const std::size_t end = std::min(entry.key.find(',', start), entry.key.size());
    std::string name = entry.key.substr(start, end - start);
    name.erase(name.find_last_not_of(' ') + 1).erase(0, name.find_first_not_of(' '));
    // A formula would read a name such as "pi" as the constant, and silently ignore the parameter.
    if (name != Expr::variable(name).text() && name.find(' ') == std::string::npos) {
      entry.place.fail("{} cannot name a parameter; use a word that formulas do not reserve",
                       excerpt(name));
    }
    names.push_back(std::move(name));
    start = end + 1;
  }
  return names;
}

Parameterization read_parameter(const config::Entry& entry) {
  const Node& value = *entry.value;
  const std::string what = "parameter " + excerpt(entry.key);
  if (value.is_mapping()) {
    value.check_keys(std::array<std::string_view, 1>{"values"}, what);
    return read_table(entry, value.at("values", what));
  }
  const std::vector<std::string> names = names_in(entry);
  if (names.size() > 1) value.refuse(what, "{values: [...]} with a list for each row");
  if (value.is_list() && value.items.size() != 2) {
    value.refuse(what, "a number, [low, high] or {values: [...]}");
  }
  const double low = read_number(value.is_list() ? *value.items[0] : value, what);
  const double high = value.is_list() ? read_number(*value.items[1], what) : low;
  return located(value.place, [&] { return Parameterization().with(names[0], low, high); });
}

}  // namespace

void check_not_split(const Node& node) {
  if (!node.is_string && std::ranges::count(node.text, '(') > std::ranges::count(node.text, ')')) {
    node.place.fail("the formula {} lacks a ')'; if it has a comma, put it in quotes",
                    excerpt(node.text));
  }
}

double read_number(const Node& node, std::string_view what) {
  const std::optional<double> number = parse(node, what).value();
  if (!number) node.refuse(what, "a number without parameters");
  return *number;
}

Expr read_formula(const Node& node, std::string_view what,
                  const std::vector<std::string>& parameters) {
  Expr formula = parse(node, what);
  for (const std::string& name : formula.variables()) {
    if (std::ranges::find(parameters, name) != parameters.end()) continue;
    const std::vector<std::string_view> known(parameters.begin(), parameters.end());
    node.place.fail("parameter {} has no range under 'parameters'{}", excerpt(name),
                    known.empty() ? "" : "; " + config::suggestion(name, known));
  }
  return formula;
}

std::vector<const Node*> read_axes(const Node& node, std::string_view what, int dims) {
  if (dims == 1 && node.is_scalar()) return {&node};
  std::vector<const Node*> values;
  for (const config::NodePtr& item : node.items) {
    check_not_split(*item);
    values.push_back(item.get());
  }
  if (std::ssize(values) != dims) {
    node.refuse(what, std::array{"one number in 1-D", "[x, y] in 2-D", "[x, y, z]"}[dims - 1]);
  }
  return values;
}

Coordinates read_point(const Node& node, std::string_view what, int dims,
                       const std::vector<std::string>& parameters) {
  std::array<Expr, 3> point;
  std::ranges::transform(read_axes(node, what, dims), point.begin(),
                         [&](const Node* value) { return read_formula(*value, what, parameters); });
  return {point[0], point[1], point[2]};
}

Parameterization read_table(const config::Entry& entry, const Node& rows) {
  const std::vector<std::string> names = names_in(entry);
  const std::string what = "the table of " + excerpt(entry.key);
  std::vector<double> values;
  for (const config::NodePtr& row : rows.as_list(what)) {
    const std::vector<config::NodePtr> cells = row->is_list() ? row->items : std::vector{row};
    if (cells.size() != names.size()) row->refuse(what, fmt::format("rows of {}", names.size()));
    for (const config::NodePtr& cell : cells) values.push_back(read_number(*cell, what));
  }
  return located(entry.place, [&] { return Parameterization().with_table(names, values); });
}

void add_parameters(Parameterization& all, const Parameterization& more,
                    const config::Place& place) {
  const std::vector<std::string> earlier = all.names();
  for (const std::string& name : more.names()) {
    if (std::ranges::find(earlier, name) == earlier.end()) continue;
    place.fail("parameter {} has been given other values already", excerpt(name));
  }
  all = all.with(more);
}

Parameterization read_parameters(const Node& node) {
  Parameterization all;
  if (node.is_null()) return all;
  for (const config::Entry& entry : node.as_mapping("'parameters'")) {
    add_parameters(all, read_parameter(entry), entry.place);
  }
  return all;
}

Parameterization read_order(const Node& node, const Parameterization& parameters) {
  constexpr std::string_view what = "'order_by'";
  if (node.is_mapping())
    node.check_keys(std::array<std::string_view, 2>{"key", "descending"}, what);
  const std::string& key = (node.is_mapping() ? node.at("key", what) : node).as_text(what);
  const Node* flag = node.find("descending");
  const bool descending = flag != nullptr && flag->as_bool("'descending'");
  return located(node.place, [&] { return parameters.ordered_by(key, descending); });
}

}  // namespace headrace::recipe
