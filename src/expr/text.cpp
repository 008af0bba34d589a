#include <iomanip>
#include <sstream>

#include "base/fail.hpp"
#include "expr/notation.hpp"

namespace headrace::expr {
namespace {

Precedence precedence_of(const Node& node) {
  if (const Operator* infix = find_infix(&Operator::op, node.op)) return infix->precedence;
  if (node.op == Op::negate || node.value < 0) return Precedence::sign;
  if (node.op == Op::logical_not) return Precedence::negation;
  return node.op == Op::square ? Precedence::power : Precedence::atom;
}

Precedence tighter_than(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

std::string variable_text(const std::string& name) {
  if (is_plain_name(name)) return name;
  return (std::ostringstream() << "Symbol(" << std::quoted(name) << ')').str();
}

/// Prints a formula without recursion, from an explicit stack of the text still to be written.
class Printer {
 public:
  /// Stops soon after the text passes `limit`. Shared terms can make the text exponentially long.
  std::string print(const Expr& formula, std::size_t limit) && {
    push(formula, Precedence::none);
    while (!stack_.empty() && text_.size() <= limit) {
      const Fragment fragment = stack_.back();
      stack_.pop_back();
      text_ += fragment.text;
      if (fragment.node != nullptr) begin(*fragment.node, fragment.chain);
    }
    return std::move(text_);
  }

 private:
  struct Fragment {
    std::string_view text;
    const Node* node;
    /// How many operators of the same precedence follow the node.
    std::size_t chain;
  };

  void push(std::string_view text) { stack_.push_back({text, nullptr, 0}); }

  void push(const Expr& formula, Precedence at_least, std::size_t chain = 0) {
    const bool enclose = precedence_of(formula.node()) < at_least;
    if (enclose) push(")");
    stack_.push_back({enclose ? "(" : "", &formula.node(), chain});
  }

  void begin_infix(const Node& node, const Operator& infix, std::size_t chain) {
    const Precedence own = infix.precedence;
    const Expr& left = node.arguments[0];
    push(node.arguments[1], own == Precedence::power ? Precedence::sign : tighter_than(own));
    const bool spaced = own < Precedence::product || node.op == Op::mod;
    if (spaced) push(" ");
    push(infix.symbol);
    if (spaced) push(" ");
    if (own != Precedence::power && precedence_of(left.node()) == own &&
        chain + 1 < longest_plain_chain) {
      push(left, own, chain + 1);
    } else {
      push(left, tighter_than(own));
    }
  }

  void begin(const Node& node, std::size_t chain) {
    if (node.op == Op::constant && node.is_condition) {
      text_ += node.value != 0 ? "True" : "False";
    } else if (node.op == Op::constant) {
      text_ += fmt::format("{}", node.value);
    } else if (node.op == Op::input) {
      text_ += variable_text(node.name);
    } else if (const Operator* infix = find_infix(&Operator::op, node.op)) {
      begin_infix(node, *infix, chain);
    } else if (node.op == Op::negate || node.op == Op::logical_not) {
      text_ += node.op == Op::negate ? "-" : "not ";
      push(node.arguments[0], precedence_of(node));
    } else if (node.op == Op::square) {
      push("**2");
      push(node.arguments[0], Precedence::atom);
    } else {
      text_ += name_of(node.op);
      push(")");
      for (std::size_t i = node.arguments.size(); i-- > 0;) {
        push(node.arguments[i], Precedence::none);
        push(i == 0 ? "(" : ", ");
      }
    }
  }

  std::string text_;
  std::vector<Fragment> stack_;
};

}  // namespace

std::string excerpt(const Expr& formula) { return excerpt(Printer().print(formula, 256)); }

}  // namespace headrace::expr

namespace headrace {

std::string Expr::text() const {
  constexpr std::size_t limit = std::size_t{16} << 20;
  std::string text = expr::Printer().print(*this, limit);
  if (text.size() > limit) {
    fail("the formula '{}' is too long to write out: over 16 MiB", expr::excerpt(text));
  }
  return text;
}

}  // namespace headrace
