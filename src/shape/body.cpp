#include "shape/body.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/progress.hpp"

namespace headrace::shape {
namespace {

/// What is known about where a set is.
struct Whereabouts {
  Box extent = Box::everything();
  /// Outside this box, the field is at most minus the distance to it. An intersection's field does
  /// not see the corners that it cuts, so this may be larger than the extent.
  Box reach = Box::everything();
  /// The finite box that stands for the set, which for a complement is its operand's.
  Box nominal{};
  /// It is the complement of something with a box of its own.
  bool is_cofinite = false;
};

struct BothWays {
  Whereabouts set, complement;

  const Whereabouts& of(bool negated) const { return negated ? complement : set; }
};

BothWays locate(const Leaf& leaf, double tolerance) {
  const bool is_gate = leaf.outline().is_empty();
  return {{leaf.extent(), is_gate ? leaf.extent() : leaf.extent().grown(leaf.margin(tolerance)),
           leaf.outline(), is_gate},
          {.nominal = leaf.outline(), .is_cofinite = true}};
}

template <class Located>
BothWays locate_union(const std::vector<Term>& terms, const Located& located) {
  Whereabouts any{{}, {}, {}, false};
  Whereabouts none{.is_cofinite = true};
  for (const Term& term : terms) {
    const Whereabouts& in = located(term).of(term.negated);
    any = {any.extent | in.extent, any.reach | in.reach, any.nominal | in.nominal,
           any.is_cofinite || in.is_cofinite};
    const Whereabouts& out = located(term).of(!term.negated);
    none.extent = none.extent & out.extent;
    if (out.reach.diagonal() < none.reach.diagonal()) none.reach = out.reach;
    if (!out.is_cofinite) none.nominal = none.nominal | out.nominal;
    none.is_cofinite = none.is_cofinite && out.is_cofinite;
  }
  if (none.is_cofinite) none.nominal = any.nominal;
  none.nominal = none.nominal & none.extent;
  return {any, none};
}

}  // namespace

Body::Body(const Assembly& assembly, const Parameterization& parameterization)
    : assembly_(assembly), space_(parameterization, assembly.variables) {
  check_requirements();
  leaves_.reserve(assembly.leaves.size());
  for (const LeafSpec& spec : assembly.leaves) {
    if (leaves_.size() % 1024 == 1023) {
      report_progress("assembling", static_cast<double>(leaves_.size()) / assembly.leaves.size());
    }
    const Leaf& leaf = leaves_.emplace_back(spec, leaves_.size(), dims(), space_);
    const bool has_gaps =
        spec.mesh != nullptr && (leaf.is_open_patch() || !spec.mesh->solid->mesh().info().closed);
    has_steady_field_ = has_steady_field_ && !leaf.varies() && !spec.gate && !has_gaps;
    is_sheets_ = is_sheets_ && (spec.primitive ? spec.primitive->is_sheet : leaf.is_open_patch());
  }
  const Term& root = assembly.root;
  is_sheets_ = is_sheets_ && !root.negated &&
               (root.is_leaf || std::ranges::none_of(assembly.unions[root.index], &Term::negated));
  find_tolerance();
  arrange_unions();
}

void Body::check_requirements() const {
  for (const auto& [size, demand] : assembly_.requirements) {
    const auto [least, greatest] = Formulas({&size, 1}, space_).ranges(space_)[0];
    if (!(least >= -1e-12 * greatest && greatest > 0)) {
      fail("{}, but {} comes to {} for some values of the parameters", demand, size.text(), least);
    }
  }
}

void Body::find_tolerance() {
  double smallest = HUGE_VAL;
  double magnitude = 0;
  for (const Leaf& leaf : leaves_) {
    if (leaf.outline().is_empty()) continue;
    if (leaf.outline().diagonal() > 0) smallest = std::min(smallest, leaf.outline().diagonal());
    magnitude = std::max(magnitude, leaf.outline().magnitude());
    if (const MeshLeaf* mesh = leaf.spec().mesh) {
      tolerance_ = std::max(tolerance_, mesh->solid->tolerance() * leaf.scale());
    }
  }
  tolerance_ = std::max(
      {tolerance_, smallest < HUGE_VAL ? 1e-9 * smallest : 0, 0x1p-48 * magnitude, 1e-100});
}

void Body::arrange_unions() {
  std::vector<BothWays> of_leaves;
  of_leaves.reserve(leaves_.size());
  for (const Leaf& leaf : leaves_) of_leaves.push_back(locate(leaf, tolerance_));
  std::vector<BothWays> of_unions;
  const auto located = [&](const Term& term) -> const BothWays& {
    return (term.is_leaf ? of_leaves : of_unions)[term.index];
  };

  for (const std::vector<Term>& terms : assembly_.unions) {
    of_unions.push_back(locate_union(terms, located));
    Terms& arranged = unions_.emplace_back();
    arranged.all = &terms;
    std::vector<BoxHierarchy::Item> items;
    for (std::uint32_t i = 0; i < terms.size(); ++i) {
      const Box& reach = located(terms[i]).of(terms[i].negated).reach;
      if (std::isfinite(reach.diagonal())) {
        items.push_back({reach, i});
      } else {
        arranged.unbounded.push_back(terms[i]);
      }
    }
    arranged.bounded = BoxHierarchy(std::move(items));
  }

  const Whereabouts& whole = located(assembly_.root).of(assembly_.root.negated);
  extent_ = whole.extent;
  bounds_ = whole.nominal.is_empty() ? Bounds{} : whole.nominal.bounds();
}

const Leaf* Body::lone_leaf() const {
  return assembly_.root.is_leaf && !assembly_.root.negated ? leaves_.data() : nullptr;
}

void Body::prepare() const {
  for (const Leaf& leaf : leaves_) {
    if (leaf.spec().mesh != nullptr && !leaf.is_open_patch()) leaf.spec().mesh->solid->prepare();
  }
}

std::shared_ptr<const Body> body_of(const Shape& shape) {
  return *shape.node()->bodies.get(shape.parameterization(), [&] {
    return std::make_shared<const Body>(assembly_of(shape), shape.parameterization());
  });
}

}  // namespace headrace::shape
