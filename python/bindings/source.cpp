#include "headrace/source.hpp"

#include <utility>

#include <nanobind/stl/variant.h>

#include "callback.hpp"
#include "convert.hpp"
#include "headrace/geometry_source.hpp"
#include "long_call.hpp"
#include "topics.hpp"

// Sources only borrow Python's functions, which the package's own objects keep alive. So workers
// hold no Python object, and the garbage collector can see every reference.

namespace headrace::python {
namespace {

/// Elements that outlive the Python objects that they came from.
Batch owned(const Batch& views) {
  Batch batch;
  for (const auto& [name, view] : views) batch.set(name, view.copy());
  return batch;
}

template <class... Arguments>
Batch call_for_columns(nb::handle function, const Arguments&... arguments) {
  const HeldGil gil;
  try {
    const nb::object columns =
        gil.call(function, nb::make_tuple<nb::rv_policy::copy>(arguments...));
    return owned(nb::cast<Batch>(columns));
  } catch (nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;  // Ctrl-C is no item's fault.
    const std::string message = nb::repr(error.value()).c_str();
    throw CallbackError(message, std::move(error));
  }
}

Source map_items(const Source& source, const nb::typed<nb::callable, Batch(Batch)>& function,
                 std::string name) {
  return source.map([borrowed = nb::handle(function)](
                        const Batch& item) { return call_for_columns(borrowed, item); },
                    {.name = std::move(name), .on_calling_thread = true});
}

Source random_map_items(const Source& source,
                        const nb::typed<nb::callable, Batch(Batch, std::uint64_t)>& function,
                        std::string name) {
  return source.random_map(
      [borrowed = nb::handle(function)](const Batch& item, std::uint64_t seed) {
        return call_for_columns(borrowed, item, seed);
      },
      {.name = std::move(name), .on_calling_thread = true});
}

/// Also gives the copies that the source holds, for pickles.
std::pair<Source, Batch> make_array_source(const Batch& arrays) {
  const Batch copies = owned(arrays);
  return {array_source(copies), copies};
}

using Sampler = nb::typed<nb::callable, Batch(Shape, std::int64_t, std::uint64_t)>;

Source make_geometry_source(std::vector<ShapeOrPath> shapes, SampleRequest request,
                            std::optional<Parameterization> parameterization,
                            const MeshOptions& mesh, bool airtight,
                            std::optional<std::int64_t> cache_bytes,
                            const std::optional<Sampler>& sampler,
                            std::optional<std::string_view> normalize) {
  ShapeOptions options{std::move(parameterization), mesh, airtight};
  options.cache_bytes = cache_bytes.value_or(options.cache_bytes);
  if (normalize) options.normalize = parse_normalize(*normalize);
  if (sampler) {
    options.sampler = [borrowed = nb::handle(*sampler)](const Shape& shape, const Item& item) {
      return call_for_columns(borrowed, shape, item.index, item.item_seed());
    };
  }
  return geometry_source(std::move(shapes), std::move(request), std::move(options));
}

Batch fetch_item(const Source& source, std::int64_t index, std::uint64_t seed, std::uint64_t epoch,
                 std::uint64_t draw) {
  return source.fetch({index, seed, epoch, draw}, give_warning);
}

}  // namespace

void give_warning(const ItemWarning& warning) {
  const HeldGil gil;
  gil.call(nb::module_::import_("headrace._errors").attr("warn_of_item"),
           nb::make_tuple(to_text(warning.message), warning.kind == ItemWarning::Kind::skipped));
}

void bind_source(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Source>(module, "Source")
      .def("size", &Source::size)
      .def("fetch", &fetch_item, "index"_a, "seed"_a, "epoch"_a, "draw"_a, long_call)
      .def(
          "name_of",
          [](const Source& source, std::int64_t index) {
            return nb::steal<nb::str>(PyUnicode_DecodeFSDefault(source.name_of(index).c_str()));
          },
          "index"_a)
      .def("take", &Source::take, "count"_a)
      .def("select", &Source::select, "indices"_a)
      .def("split", &Source::split, "fractions"_a, "seed"_a, long_call)
      .def("split_by_index", &Source::split_by_index, "fractions"_a, "seed"_a)
      .def("repeat", &Source::repeat, "times"_a)
      .def("cache", &Source::cache)
      .def("map", &map_items, "function"_a, "name"_a)
      .def("random_map", &random_map_items, "function"_a, "name"_a);
  module.def("float32_resolves", &float32_resolves, "length"_a, "magnitude"_a);
  module.def("concatenate", &concatenate, "sources"_a);
  module.def("side_by_side", &side_by_side, "sources"_a);
  module.def("array_source", &make_array_source, "arrays"_a, long_call);

  module.def("geometry_source", &make_geometry_source, "shapes"_a, "request"_a,
             "parameterization"_a.none(), "mesh"_a, "airtight"_a, "cache_bytes"_a.none(),
             "sampler"_a.none(), "normalize"_a.none());
}

}  // namespace headrace::python
