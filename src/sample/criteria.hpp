#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expr/tape.hpp"
#include "sample/block.hpp"
#include "shape/body.hpp"

namespace headrace::sample {

/// "x" and so on, or with a prefix "normal_x" and so on.
std::vector<std::string> vector_names(const std::string& prefix, int dims);

/// A condition or none, as part of a request that can be compared with another.
struct Condition {
  std::optional<Expr> formula;

  friend bool operator==(const Condition& a, const Condition& b) {
    return a.formula && b.formula ? a.formula->same_as(*b.formula) : !a.formula && !b.formula;
  }
};

/// A user's condition on a sample's columns, ready to test blocks. Without one it keeps everything.
class Criteria {
 public:
  enum class Place : std::uint8_t { boundary, interior };

  Criteria(const std::optional<Expr>& condition, const shape::Body& body, Place place);

  bool is_set() const { return tape_.has_value(); }
  bool has_equality() const { return has_equality_; }
  /// " that meets ...", or nothing.
  const std::string& description() const { return description_; }
  /// Whether it reads sdf or its gradient.
  bool reads_field() const { return reads_field_; }

  /// An equality that cuts across a face or a volume holds on a sliver as wide as its tolerance.
  /// From now on such points fail, at the cost of several tests for each.
  void refuse_slivers();

  /// On a boundary, the direction is the block's normal. Inside, it is the field's gradient.
  void apply(Block& block, shape::FieldColumns field, cpu::Scratch& scratch) const;
  /// False only if it fails for all points, directions and distances within these.
  bool may_hold(const shape::Box& points, const shape::Box& directions, expr::Interval sdf) const;

  cuda::CriteriaView view(cuda::Image& image) const;

 private:
  double* test(const Block& block, Columns3 points, shape::FieldColumns field,
               cpu::Scratch& scratch) const;
  void clear_slivers(const Block& block, shape::FieldColumns field, double* holds) const;

  const shape::Body& body_;
  std::optional<expr::Tape> tape_;
  std::string description_;
  bool reads_field_ = false;
  bool has_equality_ = false;
  bool refuses_slivers_ = false;
};

}  // namespace headrace::sample
