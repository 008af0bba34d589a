#include "headrace/shape.hpp"

#include <utility>

#include "shape/body.hpp"

namespace headrace {

Shape::Shape(std::shared_ptr<const shape::Body> body) : body_(std::move(body)) {}

int Shape::dims() const { return 3; }
Bounds Shape::bounds() const { return body_->solid.mesh().info().bounds; }
std::vector<std::string> Shape::parts() const { return body_->solid.mesh().info().parts; }

Shape tessellation(Mesh mesh, bool airtight) {
  return Shape(std::make_shared<shape::Body>(std::move(mesh), airtight));
}

}  // namespace headrace
