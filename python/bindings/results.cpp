#include "headrace/results.hpp"

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>

#include "callback.hpp"
#include "convert.hpp"
#include "long_call.hpp"
#include "topics.hpp"

namespace headrace::python {
namespace {

using Paths = std::vector<std::filesystem::path>;
/// New names and stored ones.
using Choices = std::optional<std::vector<std::pair<std::string, std::string>>>;

ResultOptions result_options(const Choices& fields, std::string block) {
  ResultOptions options{.block = std::move(block)};
  if (!fields) return options;
  std::vector<FieldChoice>& choices = options.fields.emplace();
  for (const auto& [name, stored] : *fields) choices.push_back({name, stored});
  return options;
}

RowOptions row_options(std::string_view at, std::optional<ShapeOrPath> distance_to,
                       std::string_view dtype) {
  return {parse_at(at), std::move(distance_to), parse_dtype(dtype), give_warning};
}

/// Each field's name, type, components and bytes, since an Array has fewer types than a Field.
using PlainFields = std::vector<std::tuple<std::string, std::string_view, std::int64_t, Array>>;

template <std::vector<Field> (Result::*get)() const>
PlainFields plain_fields(const Result& result) {
  PlainFields plain;
  for (const Field& field : (result.*get)()) {
    plain.emplace_back(field.name, name_of(field.type), field.components,
                       Array(DType::boolean, {std::ssize(field.bytes())}, field.data));
  }
  return plain;
}

Result result_from_bytes(const std::vector<std::pair<nb::bytes, std::vector<std::string>>>& given,
                         const Choices& fields, std::string block) {
  std::vector<ResultBytes> blocks;
  blocks.reserve(given.size());
  for (const auto& [bytes, path] : given) blocks.push_back({{bytes.c_str(), bytes.size()}, path});
  const LongCall released;
  return Result::from_bytes(blocks, result_options(fields, std::move(block)));
}

void prepare_store(const Paths& results, const std::filesystem::path& store, const Choices& fields,
                   std::string block, std::string_view at, std::optional<ShapeOrPath> distance_to,
                   std::string_view dtype, int rank, int world_size) {
  prepare(results, store,
          {result_options(fields, std::move(block)), row_options(at, std::move(distance_to), dtype),
           rank, world_size});
}

Source make_result_source(const Paths& results, std::optional<std::int64_t> num_points,
                          const Choices& fields, bool weighted, const AxisRanges& bounds,
                          const std::optional<std::string>& dtype,
                          const std::optional<std::string>& at,
                          std::optional<ShapeOrPath> distance_to, std::string block,
                          std::optional<std::int64_t> cache_bytes) {
  ResultSourceOptions options{num_points, result_options(fields, "").fields, weighted, bounds};
  if (dtype) options.dtype = parse_dtype(*dtype);
  if (at) options.at = parse_at(*at);
  options.distance_to = std::move(distance_to);
  options.block = std::move(block);
  options.cache_bytes = cache_bytes.value_or(options.cache_bytes);
  return result_source(results, std::move(options));
}

}  // namespace

void bind_results(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Result>(module, "Result")
      .def_static(
          "from_file",
          [](const std::filesystem::path& path, const Choices& fields, std::string block) {
            return Result::from_file(path, result_options(fields, std::move(block)));
          },
          "path"_a, "fields"_a.none(), "block"_a, long_call)
      .def_static("from_bytes", &result_from_bytes, "blocks"_a, "fields"_a.none(), "block"_a)
      .def("cell_count", &Result::cell_count)
      .def("point_count", &Result::point_count)
      .def("cell_data", &plain_fields<&Result::cell_data>, long_call)
      .def("point_data", &plain_fields<&Result::point_data>, long_call)
      .def("field_data", &plain_fields<&Result::field_data>, long_call)
      .def(
          "rows",
          [](const Result& result, std::string_view at, std::optional<ShapeOrPath> distance_to,
             std::string_view dtype) {
            return result.rows(row_options(at, std::move(distance_to), dtype));
          },
          "at"_a, "distance_to"_a.none(), "dtype"_a, long_call)
      .def("edges", &Result::edges, long_call)
      .def("save", &Result::save, "path"_a, "cell_data"_a, "point_data"_a, long_call);
  module.def("prepare", &prepare_store, "results"_a, "store"_a, "fields"_a.none(), "block"_a,
             "at"_a, "distance_to"_a.none(), "dtype"_a, "rank"_a, "world_size"_a, long_call);
  module.def("result_source", &make_result_source, "results"_a, "num_points"_a.none(),
             "fields"_a.none(), "weighted"_a, "bounds"_a, "dtype"_a.none(), "at"_a.none(),
             "distance_to"_a.none(), "block"_a, "cache_bytes"_a.none(), long_call);
}

}  // namespace headrace::python
