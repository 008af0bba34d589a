#include "headrace/io.hpp"

#include <utility>

#include "convert.hpp"
#include "long_call.hpp"
#include "topics.hpp"

namespace headrace::python {

void bind_io(nb::module_& module) {
  using namespace nb::literals;
  module.def(
      "save",
      [](const Batch& columns, const std::filesystem::path& path, std::optional<Shape> shape) {
        save(columns, path, {.shape = std::move(shape)});
      },
      "columns"_a, "path"_a, "shape"_a.none(), long_call);
  module.def(
      "picture_of",
      [](const Shape& shape) {
        const std::string png = [&] {
          const LongCall call;
          return picture_of(shape);
        }();
        return nb::bytes(png.data(), png.size());
      },
      "shape"_a);
}

}  // namespace headrace::python
