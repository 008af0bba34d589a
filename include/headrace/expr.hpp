#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace headrace {

namespace expr {
struct Node;
}

/// An immutable formula in named variables: a size, or a condition. It is cheap to copy.
/// Mixing up numbers and conditions throws InvalidInput, as does nesting over 1,000 deep.
class Expr {
 public:
  Expr(double value = 0);
  static Expr variable(std::string name);
  /// Reads text in Python's or SymPy's notation, such as "x > 0 and y == 1". It runs no code.
  static Expr parse(std::string_view text);
  /// Applies the function or operator of that name. Throws InvalidInput if there is none.
  static Expr call(std::string_view function, std::vector<Expr> arguments);
  static Expr truth(bool value);

  /// Whether the formula is true or false, rather than a number.
  bool is_condition() const;
  /// The formula's value, if it has no variables. True is 1 and false 0.
  std::optional<double> value() const;
  /// The variables' names, in alphabetical order.
  std::vector<std::string> variables() const;
  /// Text that `parse` turns back into an equal formula. Throws InvalidInput past 16 MiB.
  std::string text() const;
  /// Whether the two are the same formula. `==` makes a condition instead.
  bool same_as(const Expr& other) const;

  /// For the library's own use.
  explicit Expr(std::shared_ptr<const expr::Node> node) : node_(std::move(node)) {}
  const expr::Node& node() const { return *node_; }

 private:
  std::shared_ptr<const expr::Node> node_;
};

Expr operator-(const Expr& a);
Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr operator/(const Expr& a, const Expr& b);
Expr operator<(const Expr& a, const Expr& b);
Expr operator<=(const Expr& a, const Expr& b);
Expr operator>(const Expr& a, const Expr& b);
Expr operator>=(const Expr& a, const Expr& b);
Expr operator==(const Expr& a, const Expr& b);
Expr operator!=(const Expr& a, const Expr& b);
Expr operator!(const Expr& a);
Expr operator&&(const Expr& a, const Expr& b);
Expr operator||(const Expr& a, const Expr& b);

}  // namespace headrace
