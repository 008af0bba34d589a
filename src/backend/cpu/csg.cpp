#include "backend/cpu/csg.hpp"

#include <algorithm>
#include <cmath>

#include "accel/mesh_index.hpp"
#include "backend/cpu/leaf.hpp"
#include "kernel/field_rules.hpp"
#include "simd/bvh_search.hpp"

namespace headrace::cpu {
namespace {

using kernel::Term;

/// Evaluates unions for one block, and gives each term only the rows that it could change.
struct UnionEvaluator {
  /// Sets `out`, by row, to the hit of the union whose BVH starts at `root`.
  void unite(std::uint32_t root, Subset subset, int known_sign, const HitColumns& out) const {
    double* const best = out.value;
    subset.each([&](auto, auto row) { best[row] = -HUGE_VAL; });
    for (int axis = 0; axis < 3 && out.gradient.x != nullptr; ++axis) {
      subset.each([column = out.gradient[axis]](auto, auto row) { column[row] = 0; });
    }
    if (out.leaf != nullptr) subset.each([&](auto, auto row) { out.leaf[row] = 0; });
    const auto visit = [&](const Term& term, Subset near) {
      raise(term, near, kernel::known_sign_of_terms(known_sign), out);
    };
    const auto search = [&](bool nearest_first, const auto& enters) {
      simd::BvhSearch{program.unions, rows.points, nearest_first, enters, visit}.descend(
          &program.unions.nodes[root], subset);
    };
    // The two usual values are constants, which makes the test cheaper.
    const double enough = kernel::enough_for(query);
    using kernel::may_change;
    if (enough == 0) {
      search(false, [best](double gap, auto row) { return may_change(0, best[row], gap); });
    } else if (enough == HUGE_VAL) {
      search(true, [best](double gap, auto row) { return may_change(HUGE_VAL, best[row], gap); });
    } else {
      search(false, [=](double gap, auto row) { return may_change(enough, best[row], gap); });
    }
  }

  /// Replaces `best`, by row, with the term's hit where that has the greater value.
  void raise(const Term& term, Subset subset, int known_sign, const HitColumns& best) const {
    Scratch scratch;
    const int sign = term.negated ? -1 : 1;
    const bool is_dense =
        term.is_leaf && program.leaves[term.index].is_cheap() && subset.rows == nullptr;
    if (!is_dense) subset = rows_to_evaluate(term, subset, best.value, scratch);
    if (subset.count == 0) return;
    const std::size_t count = term.is_leaf ? subset.count : rows.count;
    HitColumns own = hit_columns(query.detail, count, scratch);
    if (best.leaf != nullptr) own.leaf = scratch.column(count);
    if (term.is_leaf) {
      kernel::Query of_leaf = query;
      of_leaf.known_sign = known_sign * sign;
      evaluate_leaf(program, term.index, rows, subset, of_leaf, own);
      if (is_dense && given.leaves != nullptr) {
        simd::kernels().replace_where(count, given.leaves, term.index, given.values, own.value);
      }
      merge(own, sign, subset, best, [](std::size_t i, std::size_t) { return i; });
    } else {
      unite(term.index, subset, known_sign * sign, own);
      merge(own, sign, subset, best, [](std::size_t, std::size_t row) { return row; });
    }
  }

  /// Leaves out the rows that are settled, and settles those in which the term's value is given.
  Subset rows_to_evaluate(const Term& term, Subset subset, double* best, Scratch& scratch) const {
    if (const double enough = kernel::enough_for(query); enough < HUGE_VAL) {
      subset = subset.where(scratch, [=](auto, auto row) { return best[row] <= enough; });
    }
    if (!term.is_leaf || given.leaves == nullptr) return subset;
    // A table in place of a branch, which would be mispredicted.
    constexpr double ceilings[] = {HUGE_VAL, -HUGE_VAL};
    return subset.where(scratch, [&, sign = term.negated ? -1 : 1](auto, auto row) {
      const bool is_other = given.leaves[row] != term.index;
      best[row] = std::max(best[row], std::min(sign * given.values[row], ceilings[int{is_other}]));
      return is_other;
    });
  }

  /// `place_of(i, row)` says where `own` has the subset's i-th row.
  template <class PlaceOf>
  void merge(const HitColumns& own, double sign, Subset subset, const HitColumns& best,
             const PlaceOf& place_of) const {
    if (subset.rows == nullptr) return simd::kernels().keep_greater(subset.count, sign, own, best);
    if (best.gradient.x == nullptr) {
      return subset.each([&, to = best.value, from = own.value](auto i, auto row) {
        to[row] = std::max(to[row], sign * from[place_of(i, row)]);
      });
    }
    // Listing the winners first leaves no branch to mispredict.
    Scratch scratch;
    auto* const winners = scratch.column<std::uint32_t>(subset.count);
    std::size_t count = 0;
    subset.each([&, to = best.value, from = own.value](auto i, auto row) {
      winners[count] = static_cast<std::uint32_t>(i);
      count += static_cast<std::size_t>(sign * from[place_of(i, row)] > to[row]);
    });
    const Members from = members_of(own);
    const Members to = members_of(best);
    for (const std::size_t i : std::span(winners, count)) {
      const std::size_t row = subset.rows[i];
      const std::size_t place = place_of(i, row);
      for (int m = 0; m < 4; ++m) to[m][row] = sign * from[m][place];
      if (best.leaf != nullptr) best.leaf[row] = own.leaf[place];
    }
  }

  const kernel::Program& program;
  const Rows& rows;
  const kernel::Query& query;
  GivenLeaves given{};
};

}  // namespace

void prepare(const kernel::Program& program, const kernel::Query& query) {
  for (const kernel::Leaf& leaf : program.leaves) {
    if (leaf.mesh == nullptr || !leaf.has_distance(query)) continue;
    leaf.mesh->prepare(leaf.keeps_baffles(), leaf.mesh->has_solid() && !query.is_unsigned);
  }
}

void evaluate(const kernel::Program& program, const Rows& rows, const kernel::Query& query,
              const HitColumns& out) {
  const Term& root = program.root;
  kernel::Query inner = query;
  if (root.negated) inner.known_sign = -query.known_sign;
  if (root.is_leaf) {
    evaluate_leaf(program, root.index, rows, Subset::all(rows.count), inner, out);
  } else {
    UnionEvaluator{program, rows, query}.unite(root.index, Subset::all(rows.count),
                                               inner.known_sign, out);
  }
  if (!root.negated) return;
  const Members members = members_of(out);
  for (double* column : std::span(members).first(HitColumns::signed_member_count)) {
    for (std::size_t i = 0; column != nullptr && i < rows.count; ++i) column[i] = -column[i];
  }
}

void evaluate_with(const kernel::Program& program, const Rows& rows, const kernel::Query& query,
                   GivenLeaves given, double* values) {
  if (program.root.is_leaf) {
    std::copy_n(given.values, rows.count, values);
  } else {
    UnionEvaluator{program, rows, query, given}.unite(program.root.index, Subset::all(rows.count),
                                                      0, {values});
  }
  for (std::size_t i = 0; i < rows.count && program.root.negated; ++i) values[i] = -values[i];
}

void evaluate_membership(const kernel::Program& program, const Rows& rows, double* inside) {
  if (program.is_cut()) {
    std::fill_n(inside, rows.count, -1.0);
    return;
  }
  if (program.root.is_leaf) return evaluate(program, rows, {kernel::Detail::sign}, {inside});
  evaluate(program, rows, {}, {inside});

  // Where the value is about 0, the points all round decide, if they agree.
  Scratch scratch;
  const Subset unsure = Subset::all(rows.count).where(scratch, [&](auto, auto row) {
    return std::abs(inside[row]) <= program.tolerance;
  });
  if (unsure.count == 0) return;
  const Rows probes{unsure.count, scratch.triple(unsure.count),
                    unsure.gather(rows.parameters, scratch)};
  double* const signs = scratch.column(unsure.count);
  int* const votes = scratch.column<int>(unsure.count);
  std::fill_n(votes, unsure.count, 0);
  for (int corner = 0; corner < 1 << program.dims; ++corner) {
    const math::Vec3d step = kernel::seam_step(corner, program.dims, program.tolerance);
    unsure.each([&](auto i, auto row) {
      simd::set_row(probes.points, i, simd::row_of(rows.points, row) + step);
    });
    evaluate(program, probes, {kernel::Detail::sign}, {signs});
    for (std::size_t i = 0; i < unsure.count; ++i) votes[i] += signs[i] > 0 ? 1 : -1;
  }
  unsure.each([&](auto i, auto row) {
    inside[row] = kernel::membership_by_votes(inside[row], votes[i], program.dims);
  });
}

}  // namespace headrace::cpu
