#include "shape/flat_csg.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <unordered_set>
#include <utility>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "shape/sweep.hpp"

namespace headrace::shape {
namespace {

/// What the nodes above a node do to it.
struct Context {
  std::optional<Placement> placement;
  std::optional<Expr> gate;

  /// The context with `inner` applied first.
  Context moved(const Placement& inner) const {
    if (!placement) return {inner, gate};
    const Placement& outer = *placement;
    return {
        Placement{{outer.turn(inner.axes[0]), outer.turn(inner.axes[1]), outer.turn(inner.axes[2])},
                  outer.apply(inner.offset),
                  outer.scale * inner.scale},
        gate};
  }
  Expr gated(const Expr& condition) const { return gate ? *gate && condition : condition; }
};

std::vector<std::string> distinct_parts(std::span<const Instance> leaves) {
  std::vector<std::string> parts;
  std::unordered_set<std::string_view> seen;
  for (const Instance& leaf : leaves) {
    for (const std::string& part : leaf.parts) {
      if (seen.insert(part).second) parts.push_back(part);
    }
  }
  return parts;
}

class Flattener {
 public:
  FlatCsg run(const Node& root) && {
    result_.dims = root.dims;
    result_.instances.reserve(root.leaf_count);
    result_.root = add(root, {});
    result_.parts = distinct_parts(result_.instances);
    std::erase(result_.parts, "");
    result_.variables.assign(variables_.begin(), variables_.end());
    return std::move(result_);
  }

 private:
  Term add(const Node& node, const Context& context) {
    if (visited_.insert(&node).second) note_formulas(node.operation);
    return std::visit([&](const auto& operation) { return add(operation, node, context); },
                      node.operation);
  }

  void note_formulas(const Node::Operation& operation) {
    std::vector<Expr> formulas;
    auto& requirements = result_.requirements;
    if (const auto* leaf = std::get_if<LeafPtr>(&operation)) {
      const Leaf::Traits& traits = (*leaf)->traits();
      formulas = traits.arguments;
      requirements.insert(requirements.end(), traits.requirements.begin(),
                          traits.requirements.end());
    } else if (const auto* move = std::get_if<Move>(&operation)) {
      formulas = operands_of(move->placement);
      if (const Expr& scale = move->placement.scale; !scale.value()) {
        requirements.push_back({scale, "a scale factor must be positive"});
      }
    } else if (const auto* repeat = std::get_if<Repeat>(&operation)) {
      formulas = {repeat->spacing};
    } else if (const auto* gate = std::get_if<Gate>(&operation)) {
      formulas = {gate->condition};
    } else if (const auto* sweep = std::get_if<Sweep>(&operation)) {
      const FlatCsg& solid = sweep->solid->csg;
      variables_.insert(solid.variables.begin(), solid.variables.end());
      std::ranges::copy(solid.requirements, std::back_inserter(requirements));
      std::ranges::copy(solid.revolved, std::back_inserter(result_.revolved));
    }
    for (const Expr& formula : formulas) {
      for (std::string& name : formula.variables()) variables_.insert(std::move(name));
    }
  }

  /// A term that is itself a union, and not negated, is merged into the new one.
  Term add_union(const std::vector<Term>& terms) {
    if (terms.size() == 1) return terms[0];
    std::vector<Term> flat;
    for (const Term& term : terms) {
      if (term.is_leaf || term.negated) {
        flat.push_back(term);
      } else {
        const std::vector<Term> inner = std::exchange(result_.unions[term.index], {});
        flat.insert(flat.end(), inner.begin(), inner.end());
      }
    }
    return result_.add_union(std::move(flat));
  }

  Term add(const LeafPtr& leaf, const Node&, const Context& context) {
    return result_.add_leaf({leaf.get(), context.placement, context.gate, leaf->traits().parts});
  }

  Term add(Union, const Node& node, const Context& context) {
    std::vector<Term> terms;
    terms.reserve(node.children.size());
    for (const NodePtr& child : node.children) terms.push_back(add(*child, context));
    return add_union(terms);
  }

  Term add(Intersection, const Node& node, const Context& context) {
    std::vector<Term> terms;
    terms.reserve(node.children.size());
    for (const NodePtr& child : node.children) terms.push_back(~add(*child, context));
    return ~add_union(terms);
  }

  Term add(Complement, const Node& node, const Context& context) {
    return ~add(*node.children[0], context);
  }

  Term add(const Move& move, const Node& node, const Context& context) {
    return add(*node.children[0], context.moved(move.placement));
  }

  Term add(const Repeat& repeat, const Node& node, const Context& context) {
    std::vector<Term> copies;
    Placement step = Placement::identity();
    const auto count_along = [&](int axis) { return repeat.higher[axis] - repeat.lower[axis] + 1; };
    for (std::int64_t i = 0; i < count_along(0) * count_along(1) * count_along(2); ++i) {
      std::int64_t rest = i;
      for (int axis = 2; axis >= 0; rest /= count_along(axis--)) {
        step.offset[axis] =
            repeat.spacing * static_cast<double>(repeat.lower[axis] + rest % count_along(axis));
      }
      copies.push_back(add(*node.children[0], context.moved(step)));
    }
    return add_union(copies);
  }

  Term add(const Name& name, const Node& node, const Context& context) {
    const std::size_t first = result_.instances.size();
    const Term term = add(*node.children[0], context);
    const auto leaves = std::span(result_.instances).subspan(first);
    const std::string prefix = name.name + ".";
    const bool is_sole = distinct_parts(leaves).size() == 1;
    for (Instance& leaf : leaves) {
      for (std::string& part : leaf.parts) {
        if (is_sole || part.empty()) {
          part = name.name;
        } else {
          part.insert(0, prefix);
        }
      }
    }
    return term;
  }

  Term add(const Gate& gate, const Node& node, const Context& context) {
    const Expr condition = context.gated(gate.condition);
    const Term open = result_.add_leaf({.gate = condition});
    return ~add_union({~open, ~add(*node.children[0], {context.placement, condition})});
  }

  Term add(const Sweep& sweep, const Node&, const Context& context) {
    return copy(sweep.solid->csg, sweep.solid->csg.root, context);
  }

  Term copy(const FlatCsg& csg, Term term, const Context& context) {
    if (term.negated) return ~copy(csg, ~term, context);
    if (term.is_leaf) {
      Instance own = csg.instances[term.index];
      own.placement = own.placement ? context.moved(*own.placement).placement : context.placement;
      own.gate = own.gate ? context.gated(*own.gate) : context.gate;
      return result_.add_leaf(std::move(own));
    }
    std::vector<Term> terms;
    terms.reserve(csg.unions[term.index].size());
    for (const Term& inner : csg.unions[term.index]) terms.push_back(copy(csg, inner, context));
    return add_union(terms);
  }

  Term add(const Cut& cut, const Node& node, const Context& context) {
    const Term carrier = add(*node.children[0], context);
    const std::size_t first = result_.instances.size();
    result_.cut = {cut.kind, add(*node.children[1], context)};
    for (Instance& leaf : std::span(result_.instances).subspan(first)) {
      leaf.parts.clear();
      leaf.is_mask = true;
    }
    return carrier;
  }

  FlatCsg result_;
  std::set<std::string> variables_;
  std::unordered_set<const Node*> visited_;
};

}  // namespace

const FlatCsg& flat_csg_of(const Shape& shape) {
  const Node& node = *shape.node();
  return *node.flat_csg.get([&] { return std::make_shared<const FlatCsg>(Flattener().run(node)); });
}

bool is_union_of_sheets(const FlatCsg& csg, Term term) {
  if (term.negated) return false;
  if (!term.is_leaf) {
    return std::ranges::all_of(csg.unions[term.index],
                               [&](Term inner) { return is_union_of_sheets(csg, inner); });
  }
  const Leaf* const leaf = csg.instances[term.index].leaf;
  return leaf != nullptr && leaf->traits().is_sheet;
}

bool selects_any(const std::vector<std::string>& names, std::string_view part) {
  return std::ranges::any_of(names, [&](const std::string& name) { return selects(name, part); });
}

void check_parts(const FlatCsg& csg, const std::vector<std::string>& wanted) {
  const std::span<const std::string> known = csg.parts;
  constexpr std::size_t most_listed = 50;
  for (const std::string& name : wanted) {
    if (std::ranges::any_of(known, [&](auto& part) { return selects(name, part); })) continue;
    if (known.empty()) fail("there is no part '{}'; the shape has no named parts", name);
    fail("there is no part '{}'; the parts are: {}{}", name,
         fmt::join(known.first(std::min(known.size(), most_listed)), ", "),
         known.size() > most_listed ? ", ..." : "");
  }
}

}  // namespace headrace::shape
