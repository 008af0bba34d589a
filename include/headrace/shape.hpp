#pragma once

#include <memory>
#include <string>
#include <vector>

#include "headrace/bounds.hpp"
#include "headrace/mesh.hpp"

namespace headrace {

namespace shape {
class Body;
}

/// A region of space and its boundary. It is immutable, cheap to copy and safe to share between
/// threads. Search structures are built on first use, and copies share them.
class Shape {
 public:
  explicit Shape(std::shared_ptr<const shape::Body> body);

  /// The number of coordinates.
  int dims() const;
  Bounds bounds() const;
  /// Names for pieces of the boundary, in file order.
  std::vector<std::string> parts() const;

  /// For the library's own use.
  const shape::Body& body() const { return *body_; }

 private:
  std::shared_ptr<const shape::Body> body_;
};

/// The solid that `mesh` encloses. With `airtight` false it is an open patch instead, such as an
/// inlet: it has a boundary to sample, no interior, and a signed distance of 0 everywhere.
Shape tessellation(Mesh mesh, bool airtight = true);

}  // namespace headrace
