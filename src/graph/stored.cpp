// Graphs that are held in memory.

#include <algorithm>
#include <cstring>

#include <fmt/ranges.h>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/visit_dtype.hpp"
#include "graph/join.hpp"
#include "headrace/graphs.hpp"
#include "pipeline/fingerprint.hpp"

namespace headrace {
namespace {

/// Consecutive rows of a column, and an offset to add to their values.
struct Run {
  std::int64_t first, count, offset;
};

/// Runs are copied in whole blocks of this many elements, since a remainder loop would cost more
/// than the copy. Both the column and the batch are therefore padded by one block.
constexpr std::size_t block = 16;

template <class To>
void widen(const std::uint8_t* __restrict from, std::size_t count, To offset, To* __restrict to) {
  const std::size_t rounded = (count + block - 1) / block * block;
  for (std::size_t i = 0; i < rounded; ++i) to[i] = from[i] + offset;
}

Array with_spare_block(DType dtype, Array::Extents shape) {
  const Array shaped(dtype, shape, nullptr);
  return {dtype, std::move(shape), allocate((shaped.size() + block) * size_of(dtype))};
}

/// An array from which runs of rows are gathered. Integers from 0 to 255 are stored as bytes, which
/// for molecules cuts both memory and memory traffic to an eighth.
class Column {
 public:
  explicit Column(const Array& array)
      : dtype_(array.dtype()), shape_(array.shape()), width_(row_size(array)) {
    if (dtype_ == DType::int64) narrow(array.values<std::int64_t>());
    if (dtype_ == DType::int32) narrow(array.values<std::int32_t>());
    if (narrowed_) return;
    bytes_ = Buffer<std::uint8_t>(array.size_bytes());
    std::copy_n(static_cast<const std::uint8_t*>(array.data()), bytes_.size(), bytes_.data());
  }

  Array gather(std::span<const Run> runs, std::int64_t rows) const {
    Array::Extents shape = shape_;
    shape[0] = rows;
    Array array = with_spare_block(dtype_, std::move(shape));
    visit_dtype(dtype_, [&]<class T>(T) { copy(runs, static_cast<T*>(array.data())); });
    return array;
  }

  template <class T>
  void copy(std::span<const Run> runs, T* to) const {
    constexpr std::size_t lead = 6;
    const std::size_t row_bytes = width_ * (narrowed_ ? 1 : sizeof(T));
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Run& later = runs[std::min(i + lead, runs.size() - 1)];
      const std::size_t ahead = std::min(later.first * row_bytes + 256, bytes_.size());
      for (std::size_t at = later.first * row_bytes; at < ahead; at += 64) {
        __builtin_prefetch(bytes_.data() + at);
      }
      const std::uint8_t* from = bytes_.data() + runs[i].first * row_bytes;
      const std::size_t count = runs[i].count * width_;
      if constexpr (std::is_integral_v<T> && sizeof(T) > 1) {
        const auto offset = static_cast<T>(runs[i].offset);
        if (narrowed_) {
          widen(from, count, offset, to);
        } else {
          std::transform(reinterpret_cast<const T*>(from), reinterpret_cast<const T*>(from) + count,
                         to, [offset](T value) { return value + offset; });
        }
      } else {
        std::memcpy(to, from, count * sizeof(T));
      }
      to += count;
    }
  }

  void add_to(pipeline::Fingerprint& print) const {
    print.add(name_of(dtype_));
    print.add_each(shape_);
    print.add(std::string_view(reinterpret_cast<const char*>(bytes_.data()), bytes_.size()));
  }

 private:
  template <class T>
  void narrow(std::span<T> values) {
    narrowed_ = std::ranges::all_of(values, [](T value) { return value >= 0 && value <= 255; });
    if (!narrowed_) return;
    bytes_ = Buffer<std::uint8_t>(values.size() + block);
    std::fill_n(std::copy(values.begin(), values.end(), bytes_.data()), block, 0);
  }

  DType dtype_;
  Array::Extents shape_;
  std::size_t width_;
  bool narrowed_ = false;
  Buffer<std::uint8_t> bytes_;
};

struct Start {
  std::int64_t node = 0, edge = 0;
};

std::optional<Column> optional_column(const Batch& arrays, std::string_view name) {
  const Array* array = arrays.find(name);
  if (array == nullptr) return std::nullopt;
  const bool is_flat_label = name == "y" && array->shape().size() == 1;
  return Column(is_flat_label ? array->reshaped({array->shape()[0], 1}) : *array);
}

class StoredGraphs final : public graph::GraphSource {
 public:
  StoredGraphs(std::vector<Start> starts, const Array& edge_index, const Batch& arrays)
      : GraphSource(std::ssize(starts) - 1),
        starts_(std::move(starts)),
        x_(arrays.find("x") != nullptr ? arrays.at("x")
                                       : Array(DType::float32, {starts_.back().node, 0})),
        ends_(edge_index.reshaped({2 * starts_.back().edge})),
        edge_attr_(optional_column(arrays, "edge_attr")),
        y_(optional_column(arrays, "y")) {}

  Batch gather(std::span<const Item> items) const override {
    const std::size_t count = items.size();
    std::vector<Run> nodes(count), edges(count), ends(2 * count), labels(count);
    std::vector<std::int64_t> node_starts(count + 1);
    Start total;
    for (std::size_t i = 0; i < count; ++i) {
      const Start first = starts_[items[i].index];
      const Start next = starts_[items[i].index + 1];
      nodes[i] = {first.node, next.node - first.node, 0};
      edges[i] = {first.edge, next.edge - first.edge, 0};
      ends[i] = {first.edge, edges[i].count, total.node};
      ends[count + i] = {starts_.back().edge + first.edge, edges[i].count, total.node};
      labels[i] = {items[i].index, 1, 0};
      node_starts[i + 1] = total.node += nodes[i].count;
      total.edge += edges[i].count;
    }
    Batch joined;
    joined.set("x", x_.gather(nodes, total.node));
    joined.set("edge_index", ends_.gather(ends, 2 * total.edge).reshaped({2, total.edge}));
    if (edge_attr_) joined.set("edge_attr", edge_attr_->gather(edges, total.edge));
    if (y_) joined.set("y", y_->gather(labels, std::ssize(labels)));
    graph::add_membership(joined, node_starts);
    return joined;
  }

  std::uint64_t fingerprint() const override {
    pipeline::Fingerprint print("graphs", edge_attr_.has_value(), y_.has_value());
    for (const Start& start : starts_) {
      print.add(start.node);
      print.add(start.edge);
    }
    x_.add_to(print);
    ends_.add_to(print);
    if (edge_attr_) edge_attr_->add_to(print);
    if (y_) y_->add_to(print);
    return print.bits();
  }

 private:
  std::vector<Start> starts_;
  Column x_;
  /// All senders, then all receivers.
  Column ends_;
  std::optional<Column> edge_attr_, y_;
};

Array integers(const Batch& arrays, std::string_view name) {
  const Array& array = arrays.at(name);
  if (array.dtype() != DType::int32 && array.dtype() != DType::int64 && array.size() > 0) {
    fail("{} must hold integers, not {}", name, name_of(array.dtype()));
  }
  return array.as(DType::int64);
}

std::vector<Start> starts_of(const Array& node_counts, const Array& edge_counts) {
  if (node_counts.shape().size() != 1 || edge_counts.shape() != node_counts.shape()) {
    fail("node_counts has the shape ({}) and edge_counts ({}); both must be (graphs)",
         fmt::join(node_counts.shape(), ", "), fmt::join(edge_counts.shape(), ", "));
  }
  const std::span nodes = node_counts.values<std::int64_t>();
  const std::span edges = edge_counts.values<std::int64_t>();
  std::vector<Start> starts(1);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (std::min(nodes[i], edges[i]) < 0 || std::max(nodes[i], edges[i]) > INT32_MAX) {
      fail("graph {} has {} nodes and {} edges; a count must be from 0 to {}", i, nodes[i],
           edges[i], INT32_MAX);
    }
    starts.push_back({starts.back().node + nodes[i], starts.back().edge + edges[i]});
  }
  return starts;
}

void require_edges(const Array& edge_index, const std::vector<Start>& starts) {
  const std::int64_t total = starts.back().edge;
  if (edge_index.shape() != Array::Extents{2, total}) {
    fail("edge_index has the shape ({}); it must be (2, {}), the sum of edge_counts",
         fmt::join(edge_index.shape(), ", "), total);
  }
  const std::span ends = edge_index.values<std::int64_t>();
  for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
    const std::int64_t nodes = starts[i + 1].node - starts[i].node;
    for (std::int64_t edge = starts[i].edge; edge < starts[i + 1].edge; ++edge) {
      for (const std::int64_t node : {ends[edge], ends[total + edge]}) {
        if (node >= 0 && node < nodes) continue;
        fail(
            "edge_index, column {}: node {} is out of range, as graph {} has {} nodes; number each "
            "graph's nodes from 0",
            edge, node, i, nodes);
      }
    }
  }
}

}  // namespace

Source graphs_from_arrays(const Batch& arrays) {
  std::vector<Start> starts =
      starts_of(integers(arrays, "node_counts"), integers(arrays, "edge_counts"));
  const Array edge_index = integers(arrays, "edge_index");
  require_edges(edge_index, starts);
  for (const Batch::Entry& entry : arrays) {
    const auto require_rows = [&](std::int64_t rows, const char* each) {
      const Array::Extents& shape = entry.array.shape();
      if (!shape.empty() && shape[0] == rows) return;
      fail("{} has the shape ({}); it needs {} rows, one for each {}", entry.name,
           fmt::join(shape, ", "), rows, each);
    };
    if (entry.name == "x") {
      require_rows(starts.back().node, "node");
    } else if (entry.name == "edge_attr") {
      require_rows(starts.back().edge, "edge");
    } else if (entry.name == "y") {
      require_rows(std::ssize(starts) - 1, "graph");
    } else if (entry.name != "node_counts" && entry.name != "edge_counts" &&
               entry.name != "edge_index") {
      fail("'{}' is not one of node_counts, edge_counts, edge_index, x, edge_attr, y", entry.name);
    }
  }
  return Source(std::make_shared<StoredGraphs>(std::move(starts), edge_index, arrays));
}

}  // namespace headrace
