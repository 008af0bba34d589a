#include <algorithm>

#include <fast_float/fast_float.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "expr/notation.hpp"

namespace headrace::expr {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Reads the number that starts the text, and returns its length.
std::size_t read_number(std::string_view text, double& value) {
  return fast_float::from_chars(text.data(), text.data() + text.size(), value).ptr - text.data();
}

/// A hint for a token that belongs to another language's syntax.
std::string_view advice_on(std::string_view token) {
  if (token == "=") return "; write == to compare";
  if (token == "&&") return "; write 'and'";
  if (token == "||") return "; write 'or'";
  if (token == "!") return "; write 'not'";
  if (token == "//") return "; write floor(a / b)";
  if (token == "if") return "; write where(condition, a, b)";
  if (token == ".") return "; write a function's name alone, as in sin(x)";
  return "";
}

/// An operator-precedence parser. Its stack is explicit, so nesting cannot overflow the call stack.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), token_(text.substr(0, 0)) {}

  Expr parse() {
    try {
      return read_all();
    } catch (const InvalidInput& error) {
      const std::string_view before = text_.substr(0, blamed_ - text_.data());
      const auto column = 1 + code_points(before).size();
      fail("in '{}' at column {}: {}", excerpt(text_), column, error.what());
    }
  }

 private:
  enum class Kind { group, call, prefix, chain };

  /// A construct that waits for its last operand.
  struct Open {
    Kind kind;
    Precedence precedence;
    /// The bracket, the function's name, or the operators so far.
    std::vector<std::string_view> tokens;
    std::vector<Expr> operands;
  };

  std::string_view rest() const {
    return text_.substr(token_.data() + token_.size() - text_.data());
  }

  static std::size_t token_length(std::string_view text) {
    if (text.empty()) return 0;
    if (const std::size_t length = word_length(text)) return length;
    if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
      double ignored = 0;
      return read_number(text, ignored);
    }
    for (const std::string_view pair : {"**", "==", "!=", "<=", ">=", "&&", "||", "//"}) {
      if (text.starts_with(pair)) return 2;
    }
    return std::max<std::size_t>(first_character(text).length, 1);
  }

  /// The next token, which is empty at the end.
  std::string_view peek() const {
    std::string_view text = rest();
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    return text.substr(0, token_length(text));
  }

  std::string_view next() {
    token_ = peek();
    blamed_ = token_.data();
    return token_;
  }

  [[noreturn]] void fail_expecting(std::string_view wanted) const {
    if (token_.empty()) fail("expected {}, but the text ends", wanted);
    fail("expected {}, not '{}'{}", wanted, excerpt(token_), advice_on(token_));
  }

  /// Reads the ("name") after Symbol. A backslash escapes a quote or a backslash.
  Expr read_symbol() {
    next();
    if (next() != "\"" && token_ != "'") fail_expecting("a name in quotes");
    const std::string_view text = rest();
    std::string name;
    std::size_t at = 0;
    for (; at < text.size() && text[at] != token_[0]; ++at) {
      if (text[at] == '\\' && text.find_first_of("\\\"'", at + 1) == at + 1) ++at;
      name += text[at];
    }
    if (at == text.size()) fail("this quote is never closed");
    token_ = text.substr(at, 1);
    if (next() != ")") fail_expecting("')'");
    return Expr::variable(std::move(name));
  }

  /// Reads up to a number or a name, and pushes the brackets and prefixes before it onto `open_`.
  Expr read_operand() {
    while (true) {
      const std::string_view token = next();
      if (token == "(") {
        open_.push_back({Kind::group, Precedence::none, {token}, {}});
      } else if (token == "-" || token == "+" || token == "~" || token == "not") {
        const Precedence precedence = token == "not" ? Precedence::negation : Precedence::sign;
        open_.push_back({Kind::prefix, precedence, {token}, {}});
      } else if (word_length(token) > 0 && peek() == "(") {
        if (token == "Symbol") return read_symbol();
        if (next(); peek() == ")") {
          blamed_ = token.data();
          return Expr::call(token, {});
        }
        open_.push_back({Kind::call, Precedence::none, {token}, {}});
      } else {
        return atom(token);
      }
    }
  }

  Expr atom(std::string_view token) const {
    if (is_plain_name(token)) return Expr::variable(std::string(token));
    if (auto constant = named_constant(token)) return *constant;
    double value = 0;
    if (token.empty() || read_number(token, value) != token.size()) {
      fail_expecting("a number, a name or '('");
    }
    return value;
  }

  Expr read_all() {
    Expr last = read_operand();
    while (true) {
      const Operator* infix = find_infix(&Operator::symbol, next());
      if (infix == nullptr && !token_.empty() && token_ != ")" && token_ != ",") {
        fail_expecting("an operator");
      }
      const Precedence precedence = infix != nullptr ? infix->precedence : Precedence::none;
      while (!open_.empty() && open_.back().precedence > precedence) last = close(last);
      blamed_ = token_.data();

      if (token_.empty()) {
        if (open_.empty()) return last;
        fail_expecting("')'");
      }
      if (token_ == ")") {
        if (open_.empty()) fail("this ')' closes nothing");
        last = close(last);
        continue;
      }
      if (infix != nullptr) {
        if (open_.empty() || open_.back().precedence < precedence ||
            precedence == Precedence::power) {
          open_.push_back({Kind::chain, precedence, {}, {}});
        }
        open_.back().tokens.push_back(token_);
      } else if (open_.empty() || open_.back().kind != Kind::call) {
        fail("a comma belongs only between a function's arguments");
      }
      open_.back().operands.push_back(last);
      last = read_operand();
    }
  }

  Expr close(const Expr& last) {
    Open open = std::move(open_.back());
    open_.pop_back();
    open.operands.push_back(last);
    const std::string_view token = open.tokens[0];
    blamed_ = token.data();
    if (open.kind == Kind::group) return last;
    if (open.kind == Kind::call) return Expr::call(token, std::move(open.operands));
    if (open.kind == Kind::chain) return close_chain(open);
    if (token == "+") return make(Op::add, 0, last);
    if (token == "~") check_bitwise(token, last);
    return token == "-" ? -last : !last;
  }

  static void check_bitwise(std::string_view symbol, const Expr& operand) {
    if (operand.is_condition()) return;
    if (symbol == "^") fail("'^' is the exclusive or of conditions; write ** for a power");
    fail(
        "'{}' binds tighter than a comparison, so it gets the number '{}'; put each comparison in "
        "parentheses, as in (x > 0) & ~(y > 0), or write 'and', 'or' and 'not'",
        symbol, excerpt(operand));
  }

  Expr close_chain(const Open& chain) {
    const bool is_bitwise =
        chain.precedence >= Precedence::bit_or && chain.precedence <= Precedence::bit_and;
    const bool is_long = chain.tokens.size() > longest_plain_chain;

    // The value so far is these terms, joined by `joining`.
    std::vector<Expr> terms{chain.operands[0]};
    Op joining = Op::add;
    const auto joined = [&] {
      return terms.size() == 1 ? terms[0] : make_balanced(joining, terms);
    };
    if (chain.precedence == Precedence::comparison) terms.clear();

    for (std::size_t i = 0; i < chain.tokens.size(); ++i) {
      blamed_ = chain.tokens[i].data();
      const Op op = find_infix(&Operator::symbol, chain.tokens[i])->op;
      const Expr &left = chain.operands[i], &right = chain.operands[i + 1];
      if (is_bitwise) check_bitwise(chain.tokens[i], left.is_condition() ? right : left);
      if (is_comparison(op)) {
        joining = Op::logical_and;
        terms.push_back(make(op, left, right));
      } else if (is_long && op != Op::divide && op != Op::mod) {
        joining = op == Op::subtract ? Op::add : op;
        terms.push_back(op == Op::subtract ? -right : right);
      } else {
        terms = {make(op, joined(), right)};
      }
    }
    return joined();
  }

  std::string_view text_;
  /// The last token read.
  std::string_view token_;
  /// The position in `text_` that an error thrown now would report.
  const char* blamed_ = nullptr;
  std::vector<Open> open_;
};

}  // namespace
}  // namespace headrace::expr

headrace::Expr headrace::Expr::parse(std::string_view text) { return expr::Parser(text).parse(); }
