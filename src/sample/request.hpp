#pragma once

#include <span>
#include <string>

#include "headrace/sample.hpp"
#include "query/schema.hpp"

namespace headrace::sample {

/// The columns that the request gives for a shape of these dimensions and parameters. Throws
/// InvalidInput if the request names a column that such a shape lacks.
query::Schema schema_of(const SampleRequest& request, int dims,
                        std::span<const std::string> parameters);

/// The names among `offered` that the request gives, in order. Throws InvalidInput for an unknown
/// one.
std::vector<std::string> chosen_columns(const SampleRequest& request,
                                        std::vector<std::string> offered);

/// Whether the request gives the column part.
bool gives_parts(const SampleRequest& request);

/// A grid's nodes along each axis, and 1 past `dims`. Throws InvalidInput.
std::array<std::int64_t, 3> grid_nodes(const SampleRequest& request, int dims);

}  // namespace headrace::sample
