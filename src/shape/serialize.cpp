// The stored form holds the meshes, then the nodes, each after its children and the root last, then
// the parameters. A mesh or a node that is used many times is stored once, and known by its place.

#include <functional>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/stored.hpp"
#include "mesh/mesh_data.hpp"
#include "shape/leaf.hpp"
#include "shape/node.hpp"
#include "shape/primitive.hpp"

namespace headrace {
namespace shape {
namespace {

constexpr StoredFormat stored_shape{"HRSHAPE\n", 1, "shape", "Shape::serialize",
                                    "build the shape again"};

/// These numbers are stored, and so never change.
enum class Tag : std::uint8_t {
  primitive,
  mesh,
  union_of,
  intersection,
  complement,
  move,
  repeat,
  name,
  gate,
  sweep,
  cut
};

class Writer {
 public:
  template <class BytesOf>
  std::string write(const Shape& shape, const BytesOf& bytes_of) && {
    gather(*shape.node());
    out_.put<std::uint64_t>(meshes_.size());
    for (const Mesh& mesh : meshes_) out_.put_list(std::invoke(bytes_of, mesh));
    out_.put<std::uint64_t>(nodes_.size());
    for (const Node* node : nodes_) {
      std::vector<std::uint64_t> children;
      children.reserve(node->children.size());
      for (const NodePtr& child : node->children) children.push_back(places_.at(child.get()));
      out_.put_list(children);
      std::visit([this](const auto& operation) { this->put(operation); }, node->operation);
    }
    put(shape.parameterization());
    return std::move(out_).finish();
  }

 private:
  void gather(const Node& node) {
    if (places_.contains(&node)) return;
    for (const NodePtr& child : node.children) gather(*child);
    const Mesh* const mesh = node.leaf() != nullptr ? node.leaf()->mesh() : nullptr;
    if (mesh != nullptr && places_.emplace(node.leaf()->mesh_identity(), meshes_.size()).second) {
      meshes_.push_back(*mesh);
    }
    places_.emplace(&node, nodes_.size());
    nodes_.push_back(&node);
  }

  void put_formula(const Expr& formula) {
    const bool is_number = formula.value() && !formula.is_condition();
    out_.put(is_number);
    if (is_number) {
      out_.put(formula.value().value_or(0));
    } else {
      out_.put_list(formula.text());
    }
  }

  void put(const LeafPtr& leaf) {
    const Leaf::Traits& traits = leaf->traits();
    if (leaf->mesh() != nullptr) {
      out_.put(Tag::mesh);
      out_.put(places_.at(leaf->mesh_identity()));
      return out_.put(leaf->is_airtight());
    }
    out_.put(Tag::primitive);
    out_.put_list(traits.name);
    out_.put<std::uint64_t>(traits.arguments.size());
    for (const Expr& argument : traits.arguments) put_formula(argument);
  }
  void put(const Union&) { out_.put(Tag::union_of); }
  void put(const Intersection&) { out_.put(Tag::intersection); }
  void put(const Complement&) { out_.put(Tag::complement); }
  void put(const Move& move) {
    out_.put(Tag::move);
    for (const Expr& operand : operands_of(move.placement)) put_formula(operand);
  }
  void put(const Repeat& repeat) {
    out_.put(Tag::repeat);
    put_formula(repeat.spacing);
    out_.put(repeat.lower);
    out_.put(repeat.higher);
  }
  void put(const Name& name) {
    out_.put(Tag::name);
    out_.put_list(name.name);
  }
  void put(const Gate& gate) {
    out_.put(Tag::gate);
    put_formula(gate.condition);
  }
  void put(const Sweep& sweep) {
    out_.put(Tag::sweep);
    out_.put(sweep.kind);
    put_formula(sweep.extent);
  }
  void put(const Cut& cut) {
    out_.put(Tag::cut);
    out_.put(cut.kind);
  }

  void put(const Parameterization& parameters) {
    out_.put<std::uint64_t>(parameters.groups().size());
    for (const Parameterization::Group& group : parameters.groups()) {
      out_.put_list(group.names);
      out_.put_list(*group.values);
      out_.put(group.is_range);
    }
    const auto& order = parameters.order();
    out_.put(order.has_value());
    if (order) {
      out_.put_list(order->key);
      out_.put(order->descending);
    }
  }

  StoredWriter out_{stored_shape};
  std::vector<Mesh> meshes_;
  std::vector<const Node*> nodes_;
  std::unordered_map<const void*, std::uint64_t> places_;
};

/// Builds through the same checks as a user's calls, so no bytes give a shape that they could not.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : in_(stored_shape, bytes) {}

  Shape read() && {
    for (auto left = in_.take<std::uint64_t>(); left > 0; --left) {
      meshes_.push_back(Mesh::deserialize(in_.take_list<std::string>()));
    }
    for (auto left = in_.take<std::uint64_t>(); left > 0; --left) nodes_.push_back(take_node());
    Parameterization parameters = take_parameters();
    in_.require_end();
    in_.require(!nodes_.empty());
    return Shape(nodes_.back(), std::move(parameters));
  }

 private:
  template <class T>
  const T& earlier(const std::vector<T>& list, std::uint64_t place) const {
    in_.require(place < list.size());
    return list[place];
  }

  Expr take_formula() {
    return in_.take_flag() ? Expr(in_.take<double>()) : Expr::parse(in_.take_list<std::string>());
  }

  std::vector<Expr> take_formulas(std::uint64_t count) {
    std::vector<Expr> formulas;
    while (formulas.size() < count) formulas.push_back(take_formula());
    return formulas;
  }

  NodePtr take_node() {
    std::vector<NodePtr> children;
    for (const std::uint64_t place : in_.take_list<std::vector<std::uint64_t>>()) {
      children.push_back(earlier(nodes_, place));
    }
    const auto tag = in_.take<Tag>();
    in_.require(tag <= Tag::cut && children.empty() == (tag <= Tag::mesh) &&
                (children.size() == (tag == Tag::cut ? 2 : 1) || tag <= Tag::intersection));
    Node::Operation operation = take_operation(tag, children.empty() ? 3 : children[0]->dims);
    return make_node(std::move(operation), std::move(children));
  }

  Node::Operation take_operation(Tag tag, int dims) {
    switch (tag) {
      case Tag::primitive: {
        auto name = in_.take_list<std::string>();
        return make_primitive_leaf(
            primitive_named(std::move(name), take_formulas(in_.take<std::uint64_t>())));
      }
      case Tag::mesh: {
        const auto place = in_.take<std::uint64_t>();
        const bool airtight = in_.take_flag();
        LeafPtr& leaf = mesh_leaves_[{place, airtight}];
        if (!leaf) leaf = make_mesh_leaf(earlier(meshes_, place), airtight);
        return leaf;
      }
      case Tag::union_of:
        return Union{};
      case Tag::intersection:
        return Intersection{};
      case Tag::complement:
        return Complement{};
      case Tag::move: {
        const std::vector<Expr> operands = take_formulas(Placement::operand_count);
        return Move{Placement::from([&](int i) { return operands[i]; })};
      }
      case Tag::repeat: {
        using Steps = decltype(Repeat::lower);
        Repeat repeat{take_formula(), in_.take<Steps>(), in_.take<Steps>()};
        for (int axis = dims; axis < 3; ++axis) {
          in_.require(repeat.lower[axis] == 0 && repeat.higher[axis] == 0);
        }
        return repeat;
      }
      case Tag::name:
        return Name{in_.take_list<std::string>()};
      case Tag::sweep: {
        const auto kind = in_.take<Sweep::Kind>();
        in_.require(kind <= Sweep::Kind::revolve);
        return Sweep{kind, take_formula()};
      }
      case Tag::cut: {
        const auto kind = in_.take<kernel::Cut::Kind>();
        in_.require(kind == kernel::Cut::Kind::section || kind == kernel::Cut::Kind::interface);
        return Cut{kind};
      }
      case Tag::gate:
        break;
    }
    Gate gate{take_formula()};
    in_.require(gate.condition.is_condition());
    return gate;
  }

  Parameterization take_parameters() {
    Parameterization parameters;
    for (auto left = in_.take<std::uint64_t>(); left > 0; --left) {
      auto names = in_.take_list<std::vector<std::string>>();
      auto values = in_.take_list<std::vector<double>>();
      if (in_.take_flag()) {
        in_.require(names.size() == 1 && values.size() == 2);
        parameters = parameters.with(names[0], values[0], values[1]);
      } else {
        parameters = parameters.with_table(std::move(names), std::move(values));
      }
    }
    if (!in_.take_flag()) return parameters;
    auto key = in_.take_list<std::string>();
    return parameters.ordered_by(std::move(key), in_.take_flag());
  }

  StoredReader in_;
  std::vector<Mesh> meshes_;
  /// Nodes of one mesh share its search structures.
  std::map<std::pair<std::uint64_t, bool>, LeafPtr> mesh_leaves_;
  std::vector<NodePtr> nodes_;
};

}  // namespace

std::string geometry_bytes(const Shape& shape) {
  return Writer().write(shape, mesh::geometry_bytes);
}

}  // namespace shape

std::string Shape::serialize() const { return shape::Writer().write(*this, &Mesh::serialize); }

Shape Shape::deserialize(std::string_view bytes) { return shape::Reader(bytes).read(); }

}  // namespace headrace
