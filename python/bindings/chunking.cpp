#include "headrace/chunking.hpp"

#include "convert.hpp"
#include "topics.hpp"

namespace headrace::python {
namespace {

using SliceTuple = nb::typed<nb::tuple, nb::slice, nb::ellipsis>;

nb::slice as_slice(IndexRange range) { return {range.start, range.stop}; }

SliceTuple as_index(const Slice& slice) {
  nb::list ranges;
  for (const IndexRange range : slice) ranges.append(as_slice(range));
  return nb::tuple(ranges);
}

}  // namespace

void bind_chunking(nb::module_& module) {
  using namespace nb::literals;
  using Count = std::optional<std::int64_t>;
  module.def("batch_dims", &batch_dims, "shapes"_a, "no_batch_dims"_a);
  module.def(
      "minimal_slices",
      [](std::int64_t start, std::int64_t stop, const Array::Extents& dims) {
        std::vector<SliceTuple> indices;
        for (const Slice& each : minimal_slices(start, stop, dims)) {
          indices.push_back(as_index(each));
        }
        return indices;
      },
      "start"_a, "stop"_a, "dims"_a);

  nb::class_<ChunkPiece>(module, "ChunkPiece")
      .def_prop_ro("index", [](const ChunkPiece& piece) { return as_index(piece.slice); })
      .def_ro("extents", &ChunkPiece::extents)
      .def_prop_ro("rows", [](const ChunkPiece& piece) { return as_slice(piece.rows); });
  module.def(
      "chunk_pieces",
      [](std::int64_t start, std::int64_t stop, const Array::Extents& dims,
         const Array::Extents& own_dims) { return chunk_pieces({start, stop}, dims, own_dims); },
      "start"_a, "stop"_a, "dims"_a, "own_dims"_a);

  nb::class_<ChunkOptions>(module, "ChunkOptions")
      .def(nb::init<Count, Count, Count>(), "chunk_size"_a.none(), "max_chunk_size"_a.none(),
           "memory_budget"_a.none());
  nb::class_<ChunkPlan>(module, "ChunkPlan")
      .def(nb::init<const Array::Extents&, const ChunkOptions&>(), "dims"_a, "options"_a)
      .def("chunk",
           [](const ChunkPlan& plan) -> std::optional<std::pair<std::int64_t, std::int64_t>> {
             const std::optional<IndexRange> rows = plan.chunk();
             if (!rows) return std::nullopt;
             return std::pair{rows->start, rows->stop};
           })
      .def("measuring", &ChunkPlan::measuring)
      .def("advance", &ChunkPlan::advance, "bytes_used"_a)
      .def("shrink", &ChunkPlan::shrink);
}

}  // namespace headrace::python
