#include "shape/field.hpp"

#include <cmath>

namespace headrace::shape {
namespace {

/// Works out unions for one block, giving each term only the rows that it could change.
class Evaluator {
 public:
  Evaluator(const Body& body, const Rows& rows, const Query& query)
      : body_(body), rows_(rows), query_(query) {}

  /// Sets `out`, by row, to the field of the union that `term` names.
  void unite(const Term& term, Subset subset, int known_sign, FieldColumns out) const {
    subset.each([&](auto, auto row) { out.value[row] = -HUGE_VAL; });
    for (int axis = 0; axis < 3 && out.gradient.x != nullptr; ++axis) {
      subset.each([&, column = out.gradient[axis]](auto, auto row) { column[row] = 0; });
    }
    // Outside a union is outside all its terms, but inside it may be inside any.
    const int sign_of_terms = std::min(known_sign, 0);
    const double settled = kernel::settled_field(query_.sign_only);

    const Body::Terms& terms = body_.terms(term);
    cpu::Scratch scratch;
    for (const Term& one : terms.unbounded) {
      raise(one, subset, sign_of_terms, out);
      subset = subset.where(scratch, [&](auto, auto row) { return out.value[row] < settled; });
      if (subset.count == 0) return;
    }
    const auto visit = [&](std::uint32_t id, Subset near) {
      raise((*terms.all)[id], near, sign_of_terms, out);
    };
    const auto gap_to = [points = rows_.points](const Box& box, std::size_t row) {
      return box.squared_distance(cpu::row_of(points, row));
    };
    if (query_.sign_only) {
      const auto may_hold = [&](const Box& box, std::size_t row) {
        return (gap_to(box, row) <= 0) & (out.value[row] < settled);
      };
      terms.bounded.search(rows_.points, subset, false, may_hold, visit);
    } else {
      const auto may_be_greater = [&](const Box& box, std::size_t row) {
        return kernel::may_raise(out.value[row], gap_to(box, row));
      };
      terms.bounded.search(rows_.points, subset, true, may_be_greater, visit);
    }
  }

 private:
  /// Raises `best`, by row, to the term's field where that is greater.
  void raise(const Term& term, Subset subset, int known_sign, FieldColumns best) const {
    cpu::Scratch scratch;
    const int sign = term.negated ? -1 : 1;
    const FieldColumns own = best.like(term.is_leaf ? subset.count : rows_.count, scratch);
    if (term.is_leaf) {
      Query query = query_;
      query.known_sign = known_sign * sign;
      body_.leaves()[term.index].field(rows_, subset, query, own);
    } else {
      unite(term, subset, known_sign * sign, own);
    }

    const double factor = sign;
    const auto merge = [&](const auto& place_of) {
      if (best.gradient.x == nullptr) {
        return subset.each([&](auto i, auto row) {
          best.value[row] = std::max(best.value[row], factor * own.value[place_of(i, row)]);
        });
      }
      // Listing the winners first leaves no branch to mispredict.
      auto* const winners = scratch.column<std::uint32_t>(subset.count);
      std::size_t count = 0;
      subset.each([&](auto i, auto row) {
        winners[count] = static_cast<std::uint32_t>(i);
        count += static_cast<std::size_t>(factor * own.value[place_of(i, row)] > best.value[row]);
      });
      for (const std::size_t i : std::span(winners, count)) {
        const std::size_t row = subset.rows == nullptr ? i : subset.rows[i];
        best.value[row] = factor * own.value[place_of(i, row)];
        cpu::set_row(best.gradient, row, cpu::row_of(own.gradient, place_of(i, row)) * factor);
      }
    };
    if (term.is_leaf) {
      merge([](std::size_t i, std::size_t) { return i; });
    } else {
      merge([](std::size_t, std::size_t row) { return row; });
    }
  }

  const Body& body_;
  const Rows& rows_;
  const Query& query_;
};

}  // namespace

void evaluate_field(const Body& body, const Rows& rows, const Query& query, FieldColumns out) {
  const Term& root = body.assembly().root;
  Query inner = query;
  if (root.negated) inner.known_sign = -query.known_sign;
  if (root.is_leaf) {
    body.leaves()[root.index].field(rows, Subset::all(rows.count), inner, out);
  } else {
    Evaluator(body, rows, query).unite(root, Subset::all(rows.count), inner.known_sign, out);
  }
  if (!root.negated) return;
  for (double* column : {out.value, out.gradient.x, out.gradient.y, out.gradient.z}) {
    for (std::size_t i = 0; i < rows.count && column != nullptr; ++i) column[i] = -column[i];
  }
}

void evaluate_membership(const Body& body, const Rows& rows, double* inside) {
  const bool can_have_seams = !body.assembly().root.is_leaf;
  evaluate_field(body, rows, {.sign_only = !can_have_seams}, {inside});
  if (!can_have_seams) return;

  // A point where the field is 0 is on a seam if points all round it are inside.
  cpu::Scratch scratch;
  const double tolerance = body.tolerance();
  const Subset unsure = Subset::all(rows.count).where(scratch, [&](auto, auto row) {
    return inside[row] <= 0 && inside[row] >= -tolerance;
  });
  if (unsure.count == 0) return;
  unsure.each([&](auto, auto row) { inside[row] = 1; });
  Rows probes = rows;
  probes.points = scratch.triple(rows.count);
  double* const signs = scratch.column(rows.count);
  for (int corner = 0; corner < 1 << body.dims(); ++corner) {
    const math::Vec3d step = kernel::seam_step(corner, body.dims(), tolerance);
    for (std::size_t i = 0; i < rows.count; ++i) {
      cpu::set_row(probes.points, i, cpu::row_of(rows.points, i) + step);
    }
    evaluate_field(body, probes, {.sign_only = true}, {signs});
    unsure.each([&](auto, auto row) { inside[row] = std::min(inside[row], signs[row]); });
  }
}

}  // namespace headrace::shape
