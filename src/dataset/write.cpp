// Shares a dataset's batches among the ranks, and writes those that are absent.

#include <algorithm>

#include "base/progress.hpp"
#include "dataset/batch_files.hpp"
#include "dataset/output_folder.hpp"
#include "dataset/section.hpp"
#include "headrace/dataset.hpp"
#include "headrace/runtime.hpp"
#include "io/zip.hpp"
#include "pipeline/fingerprint.hpp"

namespace headrace {
namespace {

namespace fs = std::filesystem;
using config::Config;

/// The config without the settings that cannot change the output, so that a run can resume in
/// another folder or with other threads.
std::string portable_yaml(const Config& config) {
  config::Value tree = config.impl();
  *tree.child("network_dir") = config::text_value(".", tree.place);
  tree.child("data")->erase("prefetch");
  tree.child("data")->erase("num_workers");
  // The preset lists newer keys after `cache`. They count only when set, so older folders resume.
  for (config::Member& split : tree.child("data")->members) {
    auto& keys = split.value.members;
    const auto last = std::ranges::find(keys, "cache", &config::Member::key);
    if (!split.value.is_closed || last == keys.end()) continue;
    keys.erase(std::remove_if(
                   last + 1, keys.end(),
                   [](const config::Member& key) { return key.value.kind == config::Kind::null; }),
               keys.end());
  }
  return config::yaml_text(tree);
}

/// Which items are copies of each other. Nothing for a source that cannot be split.
std::optional<pipeline::Copies> copies_in(const Source& source) {
  try {
    return pipeline::find_copies(source.impl().lineage());
  } catch (const InvalidInput&) {
    return std::nullopt;
  }
}

/// The description that the first `count` items share. It has no point sets if their dims differ.
pipeline::Description common_description(const Source& source, std::int64_t count) {
  pipeline::Description first = source.impl().describe(0);
  for (pipeline::PointSet& each : first.point_sets) {
    each.edges = nullptr;
    each.moments = nullptr;
  }
  const auto dims = &pipeline::PointSet::dims;
  for (std::int64_t i = 1; i < std::min(count, source.size()) && !first.point_sets.empty(); ++i) {
    report_progress("listing", static_cast<double>(i) / static_cast<double>(count));
    if (!std::ranges::equal(first.point_sets, source.impl().describe(i).point_sets, {}, dims, dims))
      first.point_sets.clear();
  }
  return first;
}

/// Writes a split's batches, numbered through all its epochs. Ranks take one loader's batches
/// round-robin, so the output does not depend on the number of ranks.
class SplitWriter {
 public:
  SplitWriter(std::string_view name, const Source& source, const LoaderOptions& options,
              std::int64_t epochs, const dataset::OutputFolder& output)
      : loader_(source, options),
        start_(loader_.state(/*with_contents=*/false)),
        batch_size_(options.batch_size),
        part_{std::string(name),
              source.size(),
              0,
              source.impl().traits().ragged,
              copies_in(source),
              source.impl().part_names()},
        folder_(output.path / name),
        formats_(output.manifest.formats),
        release_(output.manifest.release) {
    if (__builtin_mul_overflow(loader_.size(), epochs, &part_.batches) || part_.batches >> 62) {
      fail("data.{} has too many batches to write", name);
    }
    part_.description =
        common_description(source, part_.copies ? part_.copies->period : source.size());
  }

  const dataset::Manifest::SplitInfo& part() const { return part_; }
  std::uint64_t fingerprint() const { return start_.fingerprint; }

  /// Makes this rank's first batch, or another rank's if it has none, to learn the files' names.
  void dry_run(const Shard& shard) {
    const ProgressScope stage(part_.name, 0);
    first_ = make(shard.rank % part_.batches);
    for (const dataset::BatchFile& file : first_) endings_.push_back(file.ending);
  }

  void write(const Shard& shard, WriteReport& report) {
    for (std::int64_t number = shard.rank; number < part_.batches; number += shard.world_size) {
      const double done = static_cast<double>(number) / static_cast<double>(part_.batches);
      const ProgressScope stage(part_.name, done);
      report_progress(part_.name, done);
      std::vector<dataset::BatchFile> files = std::exchange(first_, {});
      std::vector<std::string> lacking = endings_;
      std::erase_if(lacking, [&](const std::string& ending) { return is_intact(number, ending); });
      if (lacking.empty()) {
        ++report.already_there;
        continue;
      }
      if (release_ != version()) {
        fail(
            "headrace {} began this dataset, and '{}' is missing or damaged; this release may draw "
            "other points, so finish it with that one, or choose another network_dir",
            release_, path_of(number, lacking.front()).string());
      }
      if (files.empty()) files = make(number);
      for (const dataset::BatchFile& file : files) {
        const bool is_due =
            std::ranges::count(lacking, file.ending) > 0 || !has(number, file.ending);
        if (is_due) file.write(path_of(number, file.ending));
      }
      ++report.written;
    }
  }

  bool is_finished() const {
    for (std::int64_t number = part_.batches; number-- > 0;) {
      const auto is_there = [&](const std::string& ending) { return has(number, ending); };
      if (!std::ranges::all_of(endings_, is_there)) return false;
    }
    return true;
  }

 private:
  fs::path path_of(std::int64_t number, const std::string& ending) const {
    return folder_ / (dataset::batch_stem(number) + '.' + ending);
  }

  bool has(std::int64_t number, const std::string& ending) const {
    std::error_code unreadable;  // Writing it then reports that.
    return fs::is_regular_file(path_of(number, ending), unreadable);
  }

  /// Only a .npz file has checksums. A file of another format counts as intact unless it is empty.
  bool is_intact(std::int64_t number, const std::string& ending) const {
    if (!has(number, ending)) return false;
    const fs::path path = path_of(number, ending);
    return ending == "npz" ? io::is_intact_zip(path) : !fs::is_empty(path);
  }

  std::vector<dataset::BatchFile> make(std::int64_t number) {
    const std::int64_t steps = loader_.size();
    if (number != upcoming_ || number % steps == 0) {
      LoaderState place = start_;
      place.epoch = number / steps;
      place.delivered = number % steps * batch_size_;
      loader_.load_state(place);
      epoch_ = loader_.next_epoch();
    }
    upcoming_ = number + 1;
    return dataset::files_of(epoch_->next().value(), formats_);
  }

  Loader loader_;
  LoaderState start_;
  std::int64_t batch_size_;
  dataset::Manifest::SplitInfo part_;
  fs::path folder_;
  std::vector<std::string> formats_, endings_;
  std::string release_;
  std::vector<dataset::BatchFile> first_;
  std::optional<Loader::Epoch> epoch_;
  /// The batch that `epoch_` gives next.
  std::int64_t upcoming_ = -1;
};

std::vector<SplitWriter> writers_for(const Config& config, const DataModuleOptions& data,
                                     const dataset::OutputFolder& output) {
  const std::optional<Config> epochs = dataset::Section(config["data"], "data").get("epochs");
  const std::array splits{&data.train, &data.val, &data.test};
  std::vector<SplitWriter> writers;
  for (const Split split : {Split::train, Split::val, Split::test}) {
    const auto number = static_cast<std::size_t>(split);
    const auto* make = std::get_if<std::function<Source()>>(&splits[number]->dataset);
    if (make == nullptr) continue;
    LoaderOptions options = options_for(split, data.shared);
    options.batch_size = splits[number]->batch_size;
    options.shuffle = splits[number]->shuffle;
    writers.emplace_back(dataset::split_names[number], (*make)(), options,
                         split == Split::train && epochs ? dataset::whole_number(*epochs, 1) : 1,
                         output);
  }
  return writers;
}

}  // namespace

WriteReport write_dataset(const Config& config, const WriteOptions& options) {
  const Shard shard = find_shard(options.rank, options.world_size);
  DataModuleOptions data = data_from_config(config);
  data.shared.rank = 0;
  data.shared.world_size = 1;
  data.shared.on_warning = options.on_warning;
  if (shard.world_size > 1) data.shared.prefetch = 0;  // The next batches are other ranks'.
  if (!config.find("network_dir") || !config.find("save_filetypes")) {
    fail("the config needs network_dir and save_filetypes; put headrace_default in its defaults");
  }

  const std::string named = config["network_dir"].as_text();
  const fs::path folder = named.empty() ? "." : named;
  dataset::OutputFolder output{
      folder,
      {dataset::release_of(folder), "", dataset::formats_in(config["save_filetypes"])},
      portable_yaml(config)};
  std::vector<SplitWriter> writers = writers_for(config, data, output);
  pipeline::Fingerprint print(output.manifest.release, output.yaml);
  for (const SplitWriter& writer : writers) {
    print.add(writer.fingerprint());
    output.manifest.splits.push_back(writer.part());
  }
  output.manifest.fingerprint = fmt::format("{:016x}", print.bits());
  output.inputs = dataset::InputList(config["data"]);
  output.check();

  // A dry run comes first: if a faulty config left a folder, the corrected config would be refused.
  for (SplitWriter& writer : writers) writer.dry_run(shard);
  output.claim();
  WriteReport report;
  for (SplitWriter& writer : writers) writer.write(shard, report);

  // Some file systems show a lock on one machine only, so this waits until no rank is writing.
  if (std::ranges::all_of(writers, &SplitWriter::is_finished)) output.remove_abandoned_files();
  return report;
}

}  // namespace headrace
