#include <algorithm>
#include <map>

#include "headrace/dataset.hpp"
#include "headrace/io.hpp"
#include "headrace/runtime.hpp"
#include "io/formats.hpp"
#include "mesh/text.hpp"
#include "pipeline/fingerprint.hpp"
#include "recipe/dataset/manifest.hpp"
#include "recipe/dataset/section.hpp"

namespace headrace {
namespace {

namespace fs = std::filesystem;
using config::Config;
using recipe::Manifest;

constexpr const char* config_file = "resolved.yaml";

std::vector<std::string> formats_in(const Config& given) {
  std::vector<std::string> formats;
  std::string text = given.as_text();
  std::erase(text, ' ');
  std::ranges::replace(text, ',', '.');
  for (const std::string& word : config::split_key(text)) {
    const std::string format = word == "vtk" ? "vtp" : word == "np" ? "npz" : word;
    if (format != "vtp" && format != "npz" && format != "csv" && format != "ply") {
      given.impl().place.fail("{} is no file type; use np, vtk, csv or ply, with commas between",
                              mesh::excerpt(word));
    }
    if (std::ranges::count(formats, format) == 0) formats.push_back(format);
  }
  return formats;
}

/// Without what cannot change the bytes, so that a run may go on elsewhere or with other threads.
std::string portable_yaml(const Config& config) {
  config::Value tree = config.impl();
  tree.child("network_dir")->text = ".";
  tree.child("data")->erase("prefetch");
  tree.child("data")->erase("num_workers");
  return config::yaml_text(tree);
}

/// The real items' points, for each source of a side-by-side batch by its name.
std::map<std::string, Batch> point_tables(const Batch& batch) {
  const auto mask = batch.at("mask").values<bool>();
  const auto indices = batch.at("index").values<std::int64_t>();
  const std::int64_t items = std::ranges::count(mask, true);
  std::map<std::string, Batch> tables;
  for (const auto& [name, array] : batch) {
    if (name == "index" || name == "mask") continue;
    if (array.shape().size() != 3) fail("only np can hold '{}'; set save_filetypes=np", name);
    const std::int64_t points = array.shape()[1];
    const Array column(array.dtype(), {items * points, array.shape()[2]});
    const Array index(DType::int64, {items * points, 1});
    const std::size_t bytes = array.size_bytes() / mask.size();
    for (std::size_t row = 0, kept = 0; row < mask.size(); ++row) {
      if (!mask[row]) continue;
      std::copy_n(static_cast<const char*>(array.data()) + row * bytes, bytes,
                  static_cast<char*>(column.data()) + kept * bytes);
      std::fill_n(index.values<std::int64_t>().data() + kept++ * points, points, indices[row]);
    }
    const std::size_t start = name.rfind('/') + 1;
    std::string source = name.substr(0, start);
    std::ranges::replace(source, '/', '.');
    tables[source].set("index", index);
    tables[source].set(name.substr(start), column);
  }
  return tables;
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw FileError("make the folder", folder, error.value());
}

class DatasetWriter {
 public:
  DatasetWriter(const Config& config, const WriteOptions& options)
      : options_(options),
        shard_(find_shard(options.rank, options.world_size)),
        data_(data_from_config(config)),
        folder_(config["network_dir"].as_text()),
        yaml_(portable_yaml(config)),
        manifest_{"", formats_in(config["save_filetypes"])} {
    if (folder_.empty()) folder_ = ".";
    const std::optional<Config> epochs = config.find("data.epochs");
    pipeline::Fingerprint print(version(), yaml_);
    plan(Split::train, data_.train, epochs ? recipe::whole_number(*epochs, 1, 1 << 24) : 1);
    plan(Split::val, data_.val, 1);
    plan(Split::test, data_.test, 1);
    for (const Work& work : work_) print.add(work.start.fingerprint);
    manifest_.fingerprint = fmt::format("{:016x}", print.bits());
  }

  WriteReport write() && {
    check_folder();
    for (Work& work : work_) write_split(work);
    if (std::ranges::all_of(work_, [&](const Work& work) { return is_finished(work); })) {
      remove_leftovers();
    }
    return report_;
  }

 private:
  struct Work {
    Manifest::Part part;
    Loader loader;
    LoaderState start;
    std::int64_t batch_size;
    /// How its files' names end, once a batch has shown that.
    std::vector<std::string> endings{};
  };

  void plan(Split split, const SplitOptions& own, std::int64_t epochs) {
    const auto* make = std::get_if<std::function<Source()>>(&own.dataset);
    if (make == nullptr) return;
    // Ranks take turns at the batches of one loader, so their number leaves no trace.
    LoaderOptions options = options_for(split, data_.shared);
    options.batch_size = own.batch_size;
    options.shuffle = own.shuffle;
    options.rank = 0;
    options.world_size = 1;
    options.on_warning = options_.on_warning;
    if (shard_.world_size > 1) options.prefetch = 0;
    const Source source = (*make)();
    const bool is_ragged = source.impl().traits().ragged;
    if (is_ragged && manifest_.formats != std::vector<std::string>{"npz"}) {
      fail("only np can hold graphs; set save_filetypes=np");
    }
    Loader loader(source, options);
    const LoaderState start = loader.state();
    if (loader.size() > (std::int64_t{1} << 38)) fail("a split has too many batches to write");
    manifest_.splits.push_back({std::string(recipe::split_names[static_cast<int>(split)]),
                                source.size(), loader.size() * epochs, is_ragged});
    work_.push_back({manifest_.splits.back(), std::move(loader), start, own.batch_size});
  }

  void check_folder() const {
    // Another rank writes the manifest first, so that is looked for last.
    bool is_used = fs::exists(folder_ / config_file);
    for (const Work& work : work_) {
      const fs::path split = folder_ / work.part.name;
      is_used |= fs::exists(split) && !fs::is_empty(split);
    }
    if (fs::exists(folder_ / Manifest::file_name)) {
      if (Manifest::read(folder_).fingerprint == manifest_.fingerprint) return;
      fail(
          "'{}' holds a dataset from a different config, other inputs or another release; choose "
          "another network_dir, or remove it",
          folder_.string());
    }
    if (is_used) {
      fail("'{}' has files in the way, and no manifest; choose another network_dir",
           folder_.string());
    }
  }

  /// It waits for the first batch, so that a config that cannot work leaves nothing behind.
  void claim_folder() {
    if (std::exchange(is_claimed_, true)) return;
    check_folder();
    make_folder(folder_);
    write_once(Manifest::file_name, manifest_.to_json());
    write_once(config_file, yaml_);
  }

  void write_once(const char* name, std::string_view text) const {
    if (fs::exists(folder_ / name)) return;
    io::AtomicFile file(folder_ / name);
    file.write(text);
    file.commit();
  }

  fs::path file_of(const Work& work, std::int64_t number, const std::string& ending) const {
    return folder_ / work.part.name / (recipe::batch_stem(number) + '.' + ending);
  }

  bool has_batch(const Work& work, std::int64_t number) const {
    return !work.endings.empty() && std::ranges::all_of(work.endings, [&](const auto& ending) {
      return fs::exists(file_of(work, number, ending));
    });
  }

  bool is_finished(const Work& work) const {
    for (std::int64_t number = work.part.batches; number-- > 0;) {
      if (!has_batch(work, number)) return false;
    }
    return true;
  }

  void write_split(Work& work) {
    std::optional<Loader::Epoch> epoch;
    std::int64_t upcoming = -1;
    const std::int64_t steps = work.loader.size();
    for (std::int64_t number = shard_.rank; number < work.part.batches;
         number += shard_.world_size) {
      if (options_.on_progress) {
        options_.on_progress(work.part.name, static_cast<double>(number) / work.part.batches);
      }
      if (has_batch(work, number)) {
        ++report_.already_there;
        continue;
      }
      if (number != upcoming || number % steps == 0) {
        LoaderState place = work.start;
        place.epoch = number / steps;
        place.delivered = number % steps * work.batch_size;
        work.loader.load_state(place);
        epoch = work.loader.next_epoch();
      }
      upcoming = number + 1;
      ++(write_batch(work, number, epoch->next().value()) ? report_.written
                                                          : report_.already_there);
    }
  }

  /// False if all its files were there.
  bool write_batch(Work& work, std::int64_t number, const Batch& batch) {
    std::vector<std::pair<std::string, Batch>> files;
    for (const std::string& format : manifest_.formats) {
      if (format == "npz") {
        files.emplace_back(format, batch);
      } else {
        for (const auto& [source, table] : point_tables(batch))
          files.emplace_back(source + format, table);
      }
    }
    claim_folder();
    make_folder(folder_ / work.part.name);
    work.endings.clear();
    bool wrote = false;
    for (const auto& [ending, columns] : files) {
      work.endings.push_back(ending);
      const fs::path path = file_of(work, number, ending);
      if (fs::exists(path)) continue;
      wrote = true;
      if (ending == "npz") {  // `save` takes only columns of one length.
        io::AtomicFile file(path);
        io::write_npz({columns, 0, {}}, file);
        file.commit();
      } else {
        save(columns, path);
      }
    }
    return wrote;
  }

  /// Of killed runs. Every batch is there, so no rank is still writing.
  void remove_leftovers() const {
    std::vector<fs::path> folders{folder_};
    for (const Work& work : work_) folders.push_back(folder_ / work.part.name);
    std::error_code gone;
    for (const fs::path& folder : folders) {
      for (const fs::directory_entry& entry : fs::directory_iterator(folder, gone)) {
        const std::string name = entry.path().filename();
        if (name.starts_with(".headrace-") && name.ends_with(".tmp")) fs::remove(entry, gone);
      }
    }
  }

  const WriteOptions& options_;
  Shard shard_;
  DataModuleOptions data_;
  fs::path folder_;
  std::string yaml_;
  Manifest manifest_;
  std::vector<Work> work_;
  bool is_claimed_ = false;
  WriteReport report_;
};

}  // namespace

WriteReport write_dataset(const Config& config, const WriteOptions& options) {
  return DatasetWriter(config, options).write();
}

}  // namespace headrace
