// Reads a dataset's folder back.

#include <algorithm>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/lazy.hpp"
#include "base/progress.hpp"
#include "config/value.hpp"
#include "dataset/output_folder.hpp"
#include "dataset/stored_graphs.hpp"
#include "graph/pack_layout.hpp"
#include "headrace/dataset.hpp"
#include "headrace/graphs.hpp"
#include "io/hash.hpp"
#include "io/npz.hpp"
#include "io/table.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/staged.hpp"

namespace headrace {
namespace {

namespace fs = std::filesystem;

using dataset::Manifest;

std::vector<std::int64_t> real_rows(io::NpzReader& reader) {
  std::vector<std::int64_t> rows;
  const Array mask = reader.read("mask");
  for (std::int64_t row = 0; const bool is_real : mask.values<bool>()) {
    if (is_real) rows.push_back(row);
    ++row;
  }
  return rows;
}

/// An index of a split's batch files, made from their masks and zip directories.
struct Batches {
  std::vector<fs::path> files;
  /// The file and the row of each item. Rows of padding are left out.
  std::vector<std::pair<std::size_t, std::int64_t>> rows{};
  /// A hash of the arrays' names and CRCs.
  pipeline::Fingerprint contents{};

  void add(const fs::path& path, const io::NpzReader& reader,
           const std::vector<std::int64_t>& real) {
    for (const std::int64_t row : real) rows.emplace_back(files.size(), row);
    for (const io::ZipReader::Entry& entry : reader.archive().entries()) {
      contents.add(entry.name);
      contents.add(entry.crc);
    }
    files.push_back(path);
  }
};

bool is_column(const std::string& name) { return name != "index" && name != "mask"; }

/// Continues the hash of a row with `bytes`, which are that row of another array.
std::uint64_t hash_row(const std::string& name, const Array& array, std::size_t first_axis,
                       std::string_view bytes, std::uint64_t hash) {
  pipeline::Fingerprint header(hash, name, array.dtype());
  header.add_each(std::span(array.shape()).subspan(first_axis));
  return io::hash_bytes(bytes, header.bits());
}

/// Reads a whole file, which checks its CRCs, and gives a hash of each row.
std::vector<std::uint64_t> row_hashes(const fs::path& file) {
  io::NpzReader reader(file);
  std::vector<std::uint64_t> hashes(reader.read("index").size());
  for (const std::string& name : reader.names()) {
    if (!is_column(name)) continue;
    const Array array = reader.read(name);
    if (array.shape()[0] != std::ssize(hashes)) reader.archive().fail_damaged("rows are missing");
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      const std::size_t size = array.size_bytes() / hashes.size();
      hashes[row] =
          hash_row(name, array, 1, io::bytes_of(array).substr(row * size, size), hashes[row]);
    }
  }
  return hashes;
}

/// A CRC covers a whole array, and a shuffled loader wants one row of it. So a file is read whole
/// only once, and later each row is checked against the hash that it had then.
class StoredRows final : public Source::Impl {
 public:
  StoredRows(std::shared_ptr<const Batches> batches, std::uint64_t fingerprint)
      : Impl({.size = std::ssize(batches->rows)}),
        batches_(std::move(batches)),
        hashes_(batches_->files.size()),
        fingerprint_(fingerprint) {}

  Batch fetch(const Item& item) const override {
    const auto [file, row] = batches_->rows[item.index];
    const fs::path& path = batches_->files[file];
    const auto& hashes = hashes_[file].get([&] { return row_hashes(path); });
    io::NpzReader reader(path, io::ZipReader::Headers::trusted);
    Batch columns;
    std::uint64_t hash = 0;
    for (const std::string& name : reader.names()) {
      if (!is_column(name)) continue;
      const Array array = reader.read_unchecked_row(name, row);
      hash = hash_row(name, array, 0, io::bytes_of(array), hash);
      columns.set(name, array);
    }
    if (row >= std::ssize(hashes) || hash != hashes[row]) {
      reader.archive().fail_damaged("it has changed since it was first read");
    }
    return columns;
  }

  std::string name_of(std::int64_t index) const override {
    return batches_->files[batches_->rows[index].first];
  }
  std::uint64_t fingerprint() const override { return fingerprint_; }

  void mark_filler(const Batch& batch, std::span<const bool> mask) const override {
    constexpr std::string_view mark = "graph_mask";
    for (const std::string& name : batch.names()) {
      if (!name.ends_with(mark)) continue;
      graph::clear_packs(batch, mask, name.substr(0, name.size() - mark.size()));
    }
  }

 private:
  std::shared_ptr<const Batches> batches_;
  std::vector<Lazy<std::vector<std::uint64_t>>> hashes_;
  std::uint64_t fingerprint_;
};

bool has_value(const config::Node& mapping, std::string_view key) {
  const config::Node* value = mapping.find(key);
  return value != nullptr && !value->is_null();
}

/// Whether the dataset may have copies that its own `repeat` does not account for.
bool hides_copies(const config::Node& dataset) {
  if (has_value(dataset, "folder")) return true;
  return has_value(dataset, "sources") &&
         std::ranges::any_of(dataset.find("sources")->entries, [](const config::Entry& side) {
           return has_value(*side.value, "repeat") || hides_copies(*side.value);
         });
}

/// Works out the copies from the stored config, for a manifest that does not list them.
pipeline::Copies copies_by_config(const fs::path& folder, const Manifest::SplitInfo& part) {
  const config::NodePtr root = config::read_yaml(folder / dataset::OutputFolder::config_file);
  const config::Node& dataset = root->at("data", "a config").at(part.name, "data");
  if (hides_copies(dataset)) {
    fail(
        "'{}' does not record which of its items are copies, and those must stay in one part; "
        "split in the config, and write each part",
        (folder / part.name).string());
  }
  if (!has_value(dataset, "repeat")) return {part.items};
  const std::int64_t times = config::parse_integer(dataset.find("repeat")->text).value_or(1);
  return {std::max<std::int64_t>(1, part.items / std::max<std::int64_t>(1, times))};
}

/// Adds what the folder knows about the items to the source that reads them.
class StoredSplit final : public pipeline::Staged {
 public:
  StoredSplit(const Source& items, fs::path folder, Manifest::SplitInfo part,
              std::shared_ptr<const Batches> batches)
      : Staged(items.impl().traits(), items),
        folder_(std::move(folder)),
        part_(std::move(part)),
        batches_(std::move(batches)) {}

  pipeline::Pending start(const Item& item) const override {
    return pipeline::start(model(), item);
  }
  std::uint64_t fingerprint() const override { return model().impl().fingerprint(); }
  std::uint64_t contents() const override { return batches_->contents.bits(); }
  std::vector<std::string> part_names() const override { return part_.part_names; }
  pipeline::Description describe(std::int64_t /*index*/) const override {
    return part_.description;
  }

  /// Which items are copies, from several epochs or from the split's source. Throws InvalidInput if
  /// the folder does not tell.
  Lineage lineage() const override {
    const auto& files = batches_->files;
    const auto& rows = batches_->rows;
    const std::uint64_t family = contents();
    // A pack's origins are its graphs. Any other item's origin is its group of copies.
    std::vector<std::string> id_columns = io::NpzReader(files.front()).names();
    std::erase_if(id_columns, [](const std::string& name) { return !name.ends_with("graph_ids"); });
    std::optional<pipeline::Copies> copies = part_.copies;
    if (!copies && id_columns.empty()) copies = copies_by_config(folder_, part_);
    if (copies) id_columns = {"index"};

    const auto origins = std::make_shared<std::vector<std::vector<std::uint64_t>>>(rows.size());
    for (const std::string& name : id_columns) {
      const Key key(pipeline::Fingerprint(family, name).bits());
      std::optional<Array> ids;
      for (std::size_t item = 0; item < rows.size(); ++item) {
        const auto [file, row] = rows[item];
        if (item == 0 || rows[item - 1].first != file) ids = io::NpzReader(files[file]).read(name);
        if (row >= ids->shape()[0]) fail("'{}' is damaged", files[file].string());
        const std::size_t width = ids->size() / ids->shape()[0];
        for (const std::int64_t id : ids->values<std::int64_t>().subspan(row * width, width)) {
          if (id >= 0)
            (*origins)[item].push_back(key.child(copies ? copies->group_of(id) : id).bits());
        }
      }
    }
    return {.period = std::ssize(rows),
            .families = {family},
            .add_origins = [origins](std::int64_t index, std::vector<std::uint64_t>& all) {
              all.insert(all.end(), (*origins)[index].begin(), (*origins)[index].end());
            }};
  }

 private:
  fs::path folder_;
  Manifest::SplitInfo part_;
  std::shared_ptr<const Batches> batches_;
};

}  // namespace

Source stored_source(const fs::path& folder, std::string_view split) {
  const Manifest manifest = Manifest::read(folder);
  const auto part = std::ranges::find(manifest.splits, split, &Manifest::SplitInfo::name);
  if (part == manifest.splits.end()) {
    std::vector<std::string_view> names;
    names.reserve(manifest.splits.size());
    for (const auto& each : manifest.splits) names.emplace_back(each.name);
    fail("'{}' has no split '{}', only {}", folder.string(), split, fmt::join(names, ", "));
  }
  if (std::ranges::count(manifest.formats, "npz") == 0) {
    fail("'{}' has no .npz files to read; write it with save_filetypes=np", folder.string());
  }
  const auto batches = std::make_shared<Batches>();
  std::vector<Source> graphs;
  for (std::int64_t number = 0; number < part->batches; ++number) {
    report_progress("reading", static_cast<double>(number) / static_cast<double>(part->batches));
    const fs::path file = fs::absolute(folder / split / (dataset::batch_stem(number) + ".npz"));
    std::error_code unreadable;  // Opening it then reports that.
    if (!fs::exists(file, unreadable) && !unreadable) {
      fail("the dataset is unfinished, with no '{}'; run 'headrace run' again", file.string());
    }
    io::NpzReader reader(file);
    const std::vector<std::int64_t> real = real_rows(reader);
    batches->add(file, reader, real);
    if (part->joined_graphs) graphs.push_back(dataset::graphs_in(file, reader).select(real));
  }
  const std::uint64_t print = pipeline::Fingerprint("stored", manifest.fingerprint, split).bits();
  const Source items = part->joined_graphs ? concatenate(std::move(graphs))
                                           : Source(std::make_shared<StoredRows>(batches, print));
  return Source(std::make_shared<StoredSplit>(items, fs::absolute(folder), *part, batches));
}

}  // namespace headrace
