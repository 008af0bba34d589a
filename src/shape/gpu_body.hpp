#pragma once

#include "cuda/image.hpp"
#include "shape/body.hpp"

namespace headrace::shape {

/// The body on the image's GPU, where it stays for as long as the body lives. Without `with_field`
/// it serves only to place points on the faces of a lone leaf, and no tree is built.
cuda::BodyView view_of(const Body& body, bool with_field, cuda::Image& image);

cuda::HierarchyView view_of(const BoxHierarchy& hierarchy, cuda::Image& image);

/// Whether it is a lone mesh, unmoved and without parameters.
bool is_plain_mesh(const Body& body);

}  // namespace headrace::shape
