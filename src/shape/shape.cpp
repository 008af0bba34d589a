#include "headrace/shape.hpp"

#include <set>
#include <utility>

#include "base/fail.hpp"
#include "shape/compiled_shape.hpp"
#include "shape/leaf.hpp"
#include "shape/sweep.hpp"

namespace headrace {
namespace {

using shape::make_node;
using shape::NodePtr;
using shape::Vector;

/// Joins two operands, in order. A long run of one operation, as a loop makes, is kept as a
/// shallow tree of short lists, so that each step is cheap and nothing recurses deeply.
template <class Operation>
NodePtr combine(const NodePtr& a, const NodePtr& b) {
  constexpr std::size_t longest_list = 8;
  std::vector<NodePtr> list;
  for (const NodePtr& operand : {a, b}) {
    if (std::holds_alternative<Operation>(operand->operation) &&
        operand->children.size() <= longest_list) {
      list.insert(list.end(), operand->children.begin(), operand->children.end());
    } else {
      list.push_back(operand);
    }
  }
  while (list.size() > longest_list) {
    const auto size_from = [](auto pair) { return pair[0]->leaf_count + pair[1]->leaf_count; };
    auto smallest = list.begin();
    for (auto pair = list.begin(); pair + 1 != list.end(); ++pair) {
      if (size_from(pair) < size_from(smallest)) smallest = pair;
    }
    smallest[0] = combine<Operation>(smallest[0], smallest[1]);
    list.erase(smallest + 1);
  }
  return make_node(Operation{}, std::move(list));
}

Shape wrapped(const Shape& inner, shape::Node::Operation operation) {
  return Shape(make_node(std::move(operation), {inner.node()}), inner.parameterization());
}

}  // namespace

Shape::Shape(std::shared_ptr<const shape::Node> node, Parameterization parameterization)
    : node_(std::move(node)), parameterization_(std::move(parameterization)) {}

int Shape::dims() const { return node_->dims; }
Bounds Shape::bounds() const { return shape::compiled(*this)->bounds().bounds(); }
std::vector<std::string> Shape::parts() const { return shape::flat_csg_of(*this).parts; }

std::vector<std::string> Shape::variables() const { return shape::flat_csg_of(*this).variables; }

Shape Shape::with_parameters(Parameterization parameterization) const {
  return Shape(node_, std::move(parameterization));
}

Shape Shape::named(std::string name) const { return wrapped(*this, shape::Name{std::move(name)}); }

Shape Shape::translate(const Coordinates& offset) const {
  shape::Placement placement = shape::Placement::identity();
  placement.offset = shape::vector_of(offset, dims());
  return wrapped(*this, shape::Move{placement});
}

Shape Shape::scale(const Expr& factor) const {
  shape::Placement placement = shape::Placement::identity();
  placement.scale = factor;
  return wrapped(*this, shape::Move{placement});
}

Shape Shape::rotate(const Expr& angle, const Coordinates& axis, const Coordinates& center) const {
  for (const Expr& value : {angle, axis.x, axis.y, axis.z}) shape::check_number(value, "rotate");
  if (dims() == 1) fail("a 1-D shape cannot be rotated");
  if (dims() == 2 && (axis.x.value() != 0 || axis.y.value() != 0)) {
    fail("a 2-D shape can be rotated about z only");
  }
  const Expr axis_length = length(shape::vector_of(axis, 3));
  shape::check_now({axis_length, "the length of a rotation's axis must be positive"});
  const Vector k{axis.x / axis_length, axis.y / axis_length, axis.z / axis_length};
  const auto [cosine, sine] = shape::cosine_and_sine(angle);

  shape::Placement placement = shape::Placement::identity();
  for (Vector& v : placement.axes) {
    const Vector along = k * dot(k, v);
    v = along + (v - along) * cosine + cross(k, v) * sine;
  }
  const Vector pivot = shape::vector_of(center, dims());
  placement.offset = pivot - placement.turn(pivot);
  return wrapped(*this, shape::Move{placement});
}

Shape Shape::repeat(const Expr& spacing, const std::array<std::int64_t, 3>& lower,
                    const std::array<std::int64_t, 3>& higher) const {
  shape::Repeat repeat{spacing, lower, higher};
  for (int axis = dims(); axis < 3; ++axis) repeat.lower[axis] = repeat.higher[axis] = 0;
  return wrapped(*this, std::move(repeat));
}

Shape Shape::extrude(const Expr& height) const {
  return wrapped(*this, shape::Sweep{shape::Sweep::Kind::extrude, height});
}

Shape Shape::revolve(const Expr& angle) const {
  Shape solid = wrapped(*this, shape::Sweep{shape::Sweep::Kind::revolve, angle});
  // Otherwise the profile is checked once its parameters have values.
  if (variables().empty()) shape::check_clear_of_axis(with_parameters({}));
  return solid;
}

Shape operator+(const Shape& a, const Shape& b) {
  return Shape(combine<shape::Union>(a.node(), b.node()),
               a.parameterization().with(b.parameterization()));
}

Shape operator&(const Shape& a, const Shape& b) {
  return Shape(combine<shape::Intersection>(a.node(), b.node()),
               a.parameterization().with(b.parameterization()));
}

Shape operator|(const Shape& a, const Shape& b) { return a + b; }
Shape operator-(const Shape& a, const Shape& b) { return a & ~b; }
Shape operator~(const Shape& a) { return wrapped(a, shape::Complement{}); }

Shape tessellation(Mesh mesh, bool airtight) {
  return Shape(make_node(shape::make_mesh_leaf(std::move(mesh), airtight)));
}

std::optional<Mesh> mesh_of(const Shape& shape) {
  const shape::Leaf* const leaf = shape.node()->leaf();
  if (leaf == nullptr || leaf->mesh() == nullptr) return std::nullopt;
  return *leaf->mesh();
}

Shape discrete(const std::vector<Shape>& shapes, const Parameterization& labels) {
  const std::vector<std::string> names = labels.names();
  if (shapes.empty() || names.empty()) fail("a discrete shape needs shapes, and labels for them");

  std::vector<double> table;
  std::set<std::vector<double>> seen;
  std::vector<NodePtr> gated;
  Parameterization inherited;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    std::vector<double> row;
    Expr matches = Expr::truth(true);
    for (const Parameterization::Group& group : labels.groups()) {
      if (group.is_range || group.rows() != shapes.size()) {
        fail("label '{}' must be a table with a row for each of the {} shapes", group.names[0],
             shapes.size());
      }
      for (std::size_t column = 0; column < group.names.size(); ++column) {
        const double label = row.emplace_back((*group.values)[i * group.names.size() + column]);
        // A label may have passed through single precision.
        const Expr value = Expr::variable(group.names[column]);
        matches = matches && (value == label || value == static_cast<float>(label));
      }
    }
    if (!seen.insert(row).second) fail("shape {} has the same labels as an earlier one", i);
    table.insert(table.end(), row.begin(), row.end());
    gated.push_back(make_node(shape::Gate{matches}, {shapes[i].node()}));
    inherited = inherited.with(shapes[i].parameterization());
  }
  return Shape(make_node(shape::Union{}, std::move(gated)),
               inherited.with(labels).with_table(names, std::move(table)));
}

}  // namespace headrace
