#include "shape/gpu_body.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace headrace::shape {
namespace {

using cuda::Branch;

/// Flattens hierarchies into one array.
class Branches {
 public:
  struct Tree {
    std::uint32_t root;
    /// How much of its stack a thread needs to search it.
    std::uint32_t stack;
  };

  Tree item(const Box& box, std::uint32_t id, bool negated) {
    return add({.low = box.low,
                .high = box.high,
                .kind = Branch::Kind::item,
                .negated = negated,
                .first = id},
               1);
  }
  Tree nested(const Box& box, Tree inner) {
    // The outer union's field and gradient wait on the stack, under a mark.
    return add(
        {.low = box.low, .high = box.high, .kind = Branch::Kind::nested, .first = inner.root},
        5 + inner.stack);
  }
  Tree one_then_other(Tree first, Tree second) {
    const Box all = Box::everything();
    return add({.low = all.low,
                .high = all.high,
                .kind = Branch::Kind::fork,
                .first = first.root,
                .second = second.root},
               std::max(1 + first.stack, second.stack));
  }
  /// `tree_of(box, id)` adds an item.
  template <class TreeOf>
  Tree hierarchy(std::span<const BoxHierarchy::Node> nodes, std::uint32_t index,
                 const TreeOf& tree_of) {
    const BoxHierarchy::Node& node = nodes[index];
    if (node.second_child == 0) return tree_of(node.box, node.id);
    const Tree first = hierarchy(nodes, index + 1, tree_of);
    const Tree second = hierarchy(nodes, node.second_child, tree_of);
    return add({node.box.low, node.box.high, Branch::Kind::fork, false, node.axis, node.split,
                first.root, second.root},
               1 + std::max(first.stack, second.stack));
  }

  cuda::HierarchyView view(Tree tree, cuda::Image& image) const {
    image.need({.stack = tree.stack});
    return {image(branches_), tree.root};
  }

 private:
  Tree add(const Branch& branch, std::uint32_t stack) {
    branches_.push_back(branch);
    return {static_cast<std::uint32_t>(branches_.size() - 1), stack};
  }

  std::vector<Branch> branches_;
};

/// Terms come in the order in which the CPU meets them, so that ties fall alike.
cuda::HierarchyView terms_of(const Body& body, cuda::Image& image) {
  const Term& root = body.assembly().root;
  if (root.is_leaf) return {nullptr, root.index};
  Branches branches;
  std::vector<Branches::Tree> unions;
  const auto tree_of = [&](const Box& box, const Term& term) {
    return term.is_leaf ? branches.item(box, term.index, term.negated)
                        : branches.nested(box, unions[term.index]);
  };
  for (std::uint32_t index = 0; index <= root.index; ++index) {
    const Body::Terms& terms = body.terms({index, false});
    std::optional<Branches::Tree> rest;
    if (!terms.bounded.nodes().empty()) {
      rest = branches.hierarchy(terms.bounded.nodes(), 0, [&](const Box& box, std::uint32_t id) {
        return tree_of(box, (*terms.all)[id]);
      });
    }
    for (const Term& term : terms.unbounded | std::views::reverse) {
      const Branches::Tree own = tree_of(Box::everything(), term);
      rest = rest ? branches.one_then_other(own, *rest) : own;
    }
    // One that another has taken in is empty, and no term names it.
    unions.push_back(rest.value_or(Branches::Tree{}));
  }
  return branches.view(unions.back(), image);
}

const kernel::SolidView* solid_of(const MeshLeaf& mesh, cuda::Image& outer) {
  using Copy = cuda::Resident<const kernel::SolidView*>;
  return outer.include(mesh.solid->gpu_copies.get<Copy>(outer.device(), mesh.airtight, [&] {
    const cpu::Kernels& narrowest = *cpu::supported_kernels().back();
    cuda::Image image(outer.device());
    const kernel::SolidView solid =
        mesh.solid->view(image, {cuda::tree_width, narrowest.make_leaves}, mesh.airtight);
    const kernel::SolidView* const placed = image(std::span(&solid, 1));
    return std::move(image).finish(placed);
  }));
}

std::vector<kernel::ParameterView> parameters_of(const ParameterSpace& space, cuda::Image& image) {
  std::vector<kernel::ParameterView> views = space.views();
  auto next = views.begin();
  for (const Parameterization::Group& group : space.parameterization().groups()) {
    const double* const values = image(*group.values);
    for (std::size_t column = 0; column < group.names.size(); ++column) {
      next++->values = values + column;
    }
  }
  image.need({.parameters = static_cast<std::uint32_t>(views.size())});
  return views;
}

cuda::BodyView flattened(const Body& body, bool with_field, cuda::Image& image) {
  std::vector<cuda::LeafView> leaves;
  leaves.reserve(body.leaves().size());
  for (const Leaf& leaf : body.leaves()) {
    leaves.push_back(leaf.view(image));
    const MeshLeaf* const mesh = leaf.spec().mesh;
    if (mesh == nullptr || !with_field) continue;
    // An open patch is measured only to tell which of several sheets owns a point.
    const bool has_rivals = body.is_sheets() && body.lone_leaf() == nullptr;
    if (mesh->airtight || (has_rivals && mesh->solid->mesh().info().area > 0)) {
      leaves.back().solid = solid_of(*mesh, image);
    }
  }
  return {.dims = body.dims(),
          .tolerance = body.tolerance(),
          .is_sheets = body.is_sheets(),
          .is_negated = body.assembly().root.negated,
          .leaves = image(leaves),
          .terms = terms_of(body, image),
          .parameters = image(parameters_of(body.space(), image)),
          .parameter_count = static_cast<std::uint32_t>(body.space().names().size())};
}

}  // namespace

cuda::BodyView view_of(const Body& body, bool with_field, cuda::Image& image) {
  using Copy = cuda::Resident<cuda::BodyView>;
  return image.include(body.gpu_copies.get<Copy>(image.device(), with_field, [&] {
    cuda::Image own(image.device());
    const cuda::BodyView view = flattened(body, with_field, own);
    return std::move(own).finish(view);
  }));
}

cuda::HierarchyView view_of(const BoxHierarchy& hierarchy, cuda::Image& image) {
  if (hierarchy.nodes().empty()) return {};
  Branches branches;
  const auto item = [&](const Box& box, std::uint32_t id) { return branches.item(box, id, false); };
  return branches.view(branches.hierarchy(hierarchy.nodes(), 0, item), image);
}

bool is_plain_mesh(const Body& body) {
  const Leaf* const leaf = body.lone_leaf();
  return leaf != nullptr && leaf->spec().mesh != nullptr && !leaf->is_open_patch() &&
         !leaf->spec().placement && !leaf->spec().gate && body.space().names().empty();
}

}  // namespace headrace::shape
