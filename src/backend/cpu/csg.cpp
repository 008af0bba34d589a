#include "backend/cpu/csg.hpp"

#include <algorithm>
#include <cmath>

#include "accel/mesh_index.hpp"
#include "backend/cpu/bvh_search.hpp"
#include "backend/cpu/leaf.hpp"
#include "kernel/field_rules.hpp"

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
    const auto search = [&](auto sign_only) {
      const auto enters = [best](double gap, std::size_t row) {
        return kernel::may_change(decltype(sign_only)::value, best[row], gap);
      };
      const auto visit = [&](const Term& term, Subset near) {
        raise(term, near, kernel::known_sign_of_terms(known_sign), out);
      };
      BvhSearch{program.unions, rows.points, !sign_only, enters, visit}.descend(
          &program.unions.nodes[root], subset);
    };
    query.detail == kernel::Detail::sign ? search(std::true_type()) : search(std::false_type());
  }

  /// Replaces `best`, by row, with the term's hit where that has the greater value.
  void raise(const Term& term, Subset subset, int known_sign, const HitColumns& best) const {
    Scratch scratch;
    const int sign = term.negated ? -1 : 1;
    const HitColumns own =
        hit_columns(query.detail, term.is_leaf ? subset.count : rows.count, scratch);
    if (term.is_leaf) {
      kernel::Query of_leaf = query;
      of_leaf.known_sign = known_sign * sign;
      evaluate_leaf(program, term.index, rows, subset, of_leaf, own);
      merge(own, sign, subset, best, [](std::size_t i, std::size_t) { return i; });
    } else {
      unite(term.index, subset, known_sign * sign, own);
      merge(own, sign, subset, best, [](std::size_t, std::size_t row) { return row; });
    }
  }

  /// `place_of(i, row)` says where `own` has the subset's i-th row.
  template <class PlaceOf>
  void merge(const HitColumns& own, double sign, Subset subset, const HitColumns& best,
             const PlaceOf& place_of) const {
    const int members = member_count(query.detail);
    if (members == 1) {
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
      const std::size_t row = subset.rows == nullptr ? i : subset.rows[i];
      const std::size_t place = place_of(i, row);
      for (int m = 0; m < 4; ++m) to[m][row] = sign * from[m][place];
      for (int m = 4; m < members; ++m) {
        to[m][row] = (m < HitColumns::signed_member_count ? sign : 1) * from[m][place];
      }
    }
  }

  const kernel::Program& program;
  const Rows& rows;
  const kernel::Query& query;
};

}  // namespace

void prepare(const kernel::Program& program, const kernel::Query& query) {
  for (const kernel::Leaf& leaf : program.leaves) {
    if (leaf.mesh == nullptr || !leaf.finds_closest_point(query)) continue;
    const bool has_inside = leaf.kind == kernel::Leaf::Kind::mesh;
    leaf.mesh->prepare(has_inside, has_inside && !query.is_unsigned);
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

void evaluate_membership(const kernel::Program& program, const Rows& rows, double* inside) {
  if (program.root.is_leaf) return evaluate(program, rows, {kernel::Detail::sign}, {inside});
  evaluate(program, rows, {}, {inside});

  // A point whose value is 0 is on a buried seam if points all round it are inside.
  Scratch scratch;
  const Subset unsure = Subset::all(rows.count).where(scratch, [&](auto, auto row) {
    return inside[row] <= 0 && inside[row] >= -program.tolerance;
  });
  if (unsure.count == 0) return;
  unsure.each([&](auto, auto row) { inside[row] = 1; });
  Rows probes = rows;
  probes.points = scratch.triple(rows.count);
  double* const signs = scratch.column(rows.count);
  for (int corner = 0; corner < 1 << program.dims; ++corner) {
    const math::Vec3d step = kernel::seam_step(corner, program.dims, program.tolerance);
    for (std::size_t i = 0; i < rows.count; ++i) {
      simd::set_row(probes.points, i, simd::row_of(rows.points, i) + step);
    }
    evaluate(program, probes, {kernel::Detail::sign}, {signs});
    unsure.each([&](auto, auto row) { inside[row] = std::min(inside[row], signs[row]); });
  }
}

}  // namespace headrace::cpu
