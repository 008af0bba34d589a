#pragma once

#include "shape/body.hpp"

namespace headrace::shape {

/// The body's field in each row: the greatest of a union's operands and the least of an
/// intersection's. It is infinite where no leaf with an inside is present.
void evaluate_field(const Body& body, const Rows& rows, const Query& query, FieldColumns out);

/// Writes a positive number for each row that is inside, counting seams buried in a union.
void evaluate_membership(const Body& body, const Rows& rows, double* inside);

}  // namespace headrace::shape
