#include "results/table.hpp"

#include <algorithm>

#include "base/memory.hpp"

namespace headrace::results {
namespace {

/// Keeps the file's order, and shuffles only what is taken.
class MemoryTable final : public Table {
 public:
  MemoryTable(const cells::CellMesh& mesh, At at, DType dtype, const std::optional<Shape>& body) {
    layout = layout_of(mesh, at, dtype);
    make_rows(mesh, at, dtype, body, [&](const std::string& name, const Array& column) {
      rows = column.shape()[0];
      columns.push_back({name, column.dtype(), column.shape()[1]});
      arrays_.set(name, column);
      bytes_ += column.size_bytes();
    });
    for (const cells::StoredField& field : mesh.field_data) {
      field_data.push_back({field.name, field.components, field.values.loaded()});
      bytes_ += field.values.size() * size_of(field.values.type());
    }
  }

  Batch take(std::span<const std::string> names, Positions positions) const override {
    Buffer<std::uint32_t> order(positions.size());
    std::ranges::transform(positions, order.begin(), shuffle_of(rows));
    Batch taken;
    for (const std::string& name : names) {
      const Array& column = arrays_.at(name);
      const Array part(column.dtype(), {std::ssize(order), column.shape()[1]});
      gather(column, order, part.data());
      taken.set(name, part);
    }
    return taken;
  }

  std::vector<Moments> moments(const ColumnInfo& column) const override {
    return moments_of(arrays_.at(column.name));
  }

  std::size_t bytes() const override { return bytes_; }

 private:
  Batch arrays_;
  std::size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Table> make_table(const cells::CellMesh& mesh, At at, DType dtype,
                                  const std::optional<Shape>& body) {
  return std::make_unique<MemoryTable>(mesh, at, dtype, body);
}

}  // namespace headrace::results
