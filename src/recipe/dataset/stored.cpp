// Reads a dataset's folder back.

#include <algorithm>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "graph/pack_layout.hpp"
#include "headrace/dataset.hpp"
#include "headrace/graphs.hpp"
#include "io/npz_reader.hpp"
#include "pipeline/fingerprint.hpp"
#include "recipe/dataset/manifest.hpp"

namespace headrace {
namespace {

namespace fs = std::filesystem;

/// An item's file, and its row there.
using Address = std::pair<std::size_t, std::int64_t>;

std::vector<Address> real_rows(const std::vector<fs::path>& files) {
  std::vector<Address> rows;
  for (std::size_t file = 0; file < files.size(); ++file) {
    report_progress("reading", static_cast<double>(file) / static_cast<double>(files.size()));
    const Array mask = io::NpzReader(files[file]).read("mask");
    for (std::size_t row = 0; row < mask.size(); ++row) {
      if (mask.values<bool>()[row]) rows.emplace_back(file, row);
    }
  }
  return rows;
}

class StoredRows final : public Source::Impl {
 public:
  StoredRows(std::vector<fs::path> files, std::vector<Address> rows, std::uint64_t fingerprint)
      : Impl({.size = std::ssize(rows)}),
        files_(std::move(files)),
        rows_(std::move(rows)),
        fingerprint_(fingerprint) {}

  Batch fetch(const Item& item) const override {
    const auto [file, row] = rows_[item.index];
    io::NpzReader reader(files_[file]);
    Batch columns;
    for (const std::string& name : reader.names()) {
      if (name != "index" && name != "mask") columns.set(name, reader.read(name, row));
    }
    return columns;
  }

  std::string name_of(std::int64_t index) const override { return files_[rows_[index].first]; }
  std::uint64_t fingerprint() const override { return fingerprint_; }

  void mark_filler(const Batch& batch, std::span<const bool> mask) const override {
    if (batch.find("graph_mask") != nullptr) graph::clear_packs(batch, mask);
  }

 private:
  std::vector<fs::path> files_;
  std::vector<Address> rows_;
  std::uint64_t fingerprint_;
};

/// Undoes a loader's joining.
Source graphs_in(const fs::path& file) {
  io::NpzReader reader(file);
  Batch arrays;
  for (const std::string& name : reader.names()) {
    if (name == "x" || name == "edge_attr" || name == "y") arrays.set(name, reader.read(name));
  }
  const Array starts = reader.read("ptr"), edge_index = reader.read("edge_index");
  const auto ptr = starts.values<std::int64_t>();
  const auto ends = edge_index.values<std::int64_t>();
  const std::size_t edges = ends.size() / 2;
  std::vector<std::int64_t> node_counts, edge_counts;
  for (std::size_t graph = 0, edge = 0; graph + 1 < ptr.size(); ++graph) {
    if (ptr[graph] < 0 || ptr[graph + 1] < ptr[graph]) fail("'{}' is damaged", file.string());
    node_counts.push_back(ptr[graph + 1] - ptr[graph]);
    edge_counts.push_back(0);
    for (; edge < edges && ends[edge] < ptr[graph + 1]; ++edge, ++edge_counts.back()) {
      ends[edge] -= ptr[graph];
      ends[edges + edge] -= ptr[graph];
    }
  }
  arrays.set("edge_index", edge_index);
  arrays.set("node_counts", Array::copy_of<std::int64_t>(node_counts, {std::ssize(node_counts)}));
  arrays.set("edge_counts", Array::copy_of<std::int64_t>(edge_counts, {std::ssize(edge_counts)}));
  std::vector<std::int64_t> real;
  for (const Address& row : real_rows({file})) real.push_back(row.second);
  return graphs_from_arrays(arrays).select(real);
}

}  // namespace

Source stored_source(const fs::path& folder, std::string_view split) {
  const recipe::Manifest manifest = recipe::Manifest::read(folder);
  const auto part = std::ranges::find(manifest.splits, split, &recipe::Manifest::Part::name);
  if (part == manifest.splits.end()) {
    std::vector<std::string_view> names;
    names.reserve(manifest.splits.size());
    for (const auto& each : manifest.splits) names.emplace_back(each.name);
    fail("'{}' has no split '{}', only {}", folder.string(), split, fmt::join(names, ", "));
  }
  if (std::ranges::count(manifest.formats, "npz") == 0) {
    fail("'{}' has no .npz files to read; write it with save_filetypes=np", folder.string());
  }
  std::vector<fs::path> files;
  for (std::int64_t number = 0; number < part->batches; ++number) {
    files.push_back(fs::absolute(folder / split / (recipe::batch_stem(number) + ".npz")));
    std::error_code unreadable;  // Opening it then reports that.
    if (fs::exists(files.back(), unreadable) || unreadable) continue;
    fail("the dataset is unfinished, with no '{}'; run 'headrace run' again",
         files.back().string());
  }
  if (part->joined_graphs) {
    std::vector<Source> batches;
    batches.reserve(files.size());
    for (const fs::path& file : files) batches.push_back(graphs_in(file));
    return concatenate(std::move(batches));
  }
  std::vector<Address> rows = real_rows(files);
  const std::uint64_t print = pipeline::Fingerprint("stored", manifest.fingerprint, split).bits();
  return Source(std::make_shared<StoredRows>(std::move(files), std::move(rows), print));
}

}  // namespace headrace
