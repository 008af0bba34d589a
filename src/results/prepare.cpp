#include <algorithm>
#include <map>
#include <set>

#include "base/fail.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "headrace/distance.hpp"
#include "headrace/ranks.hpp"
#include "headrace/results.hpp"
#include "io/stamp.hpp"
#include "results/case_files.hpp"
#include "results/open.hpp"
#include "results/store/case_writer.hpp"
#include "results/store/stored_table.hpp"

namespace headrace {
namespace results {
namespace {

namespace fs = std::filesystem;

std::string hexadecimal(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

std::vector<std::optional<io::Stamp>> stamps_of(const std::vector<fs::path>& files) {
  std::vector<std::optional<io::Stamp>> stamps(files.size());
  std::ranges::transform(files, stamps.begin(), io::stamp_of);
  return stamps;
}

/// A damaged record is as good as none.
std::optional<CaseRecord> finished_record(const fs::path& folder) {
  try {
    return CaseRecord::read(folder);
  } catch (const InvalidInput&) {
    return std::nullopt;
  }
}

class Preparation {
 public:
  Preparation(std::vector<fs::path> files, const fs::path& store, const PrepareOptions& options)
      : files_(std::move(files)),
        store_(fs::weakly_canonical(fs::absolute(store))),
        options_(options),
        bodies_(options.rows.distance_to),
        first_(layout_of(open(0), options.rows.at, options.rows.dtype)),
        record_{options.rows.at, hexadecimal(fingerprint_of(options.read, options.rows.at,
                                                            options.rows.dtype, bodies_))} {}

  /// Lists the cases in the store's root. Every rank writes the same bytes.
  void claim() {
    // A mistake in the options must not spoil the cases that are there.
    for (const fs::path& file : files_) bodies_.file_beside(file);
    if (const auto body = bodies_.beside(files_[0], {}))
      signed_distance(*body, Array(DType::float64, {0, body->dims()}));
    const fs::path root = store_ / zarr::metadata_file;
    const bool is_new = require_ours();
    const std::optional<StoreRecord> earlier = is_new ? std::nullopt : StoreRecord::read(store_);
    const std::vector<std::string> dropped = list_cases(earlier.value_or(StoreRecord()));
    io::make_folder(store_);
    io::remove_abandoned_files(store_);
    if (earlier && earlier->metadata() == record_.metadata()) return;
    for (const std::string& group : dropped) {
      std::error_code gone;
      fs::remove_all(store_ / group, gone);
    }
    io::AtomicFile file(root);
    file.write(record_.metadata());
    is_new ? file.commit_if_absent() : file.commit();
    if (StoreRecord::read(store_).value_or(StoreRecord()).metadata() != record_.metadata()) {
      fail("another run is preparing other results in '{}'; choose another folder",
           store_.string());
    }
  }

  /// Returns false if the case was there already. `report` is told how far the case has got.
  bool make_case(std::size_t number, const std::function<void(double)>& report) {
    const fs::path& file = files_[number];
    const fs::path folder = store_ / record_.cases[number].group;
    report(0);
    const std::vector<fs::path> inputs = bodies_.inputs_of(file);
    const auto stamps = stamps_of(inputs);
    const CaseRecord wanted{record_.cases[number].file, record_.options,
                            hexadecimal(hash_contents(inputs))};
    const std::optional<CaseRecord> found = finished_record(folder);
    if (found && found->options == wanted.options && found->inputs == wanted.inputs &&
        has_all_arrays(folder, *found)) {
      found->layout(quoted_path(file)).require_like(first_);
      return false;
    }
    // The old rows are wrong from now on, whether or not new ones can be made.
    CaseWriter writer(folder, wanted);
    const RowOptions& rows = options_.rows;
    const cells::CellMesh mesh = open(number);
    const Layout layout = layout_of(mesh, rows.at, rows.dtype);
    layout.require_like(first_);
    const double most_columns = 12 + static_cast<double>(layout.fields.size());
    double columns = 0;
    make_rows(mesh, rows.at, rows.dtype,
              bodies_.beside(file, [&](const ItemWarning& warning) { warn_once(warning); }),
              [&](const std::string& name, const Array& column) {
                writer.add_column(name, column);
                report(++columns / most_columns);
              });
    for (const cells::StoredField& field : mesh.field_data) writer.add_field_data(field.copy());
    if (stamps_of(inputs) != stamps)
      fail("{} or its body changed while it was being read; run prepare again", mesh.source);
    writer.finish(layout.dimension);
    return true;
  }

 private:
  cells::CellMesh open(std::size_t number) const {
    return open_result(files_[number], options_.read, options_.rows.at);
  }

  void warn_once(const ItemWarning& warning) {
    if (options_.rows.on_warning && warned_.insert(warning.message).second)
      options_.rows.on_warning(warning);
  }

  /// Returns true if the store is yet to be made. Another rank may be making it at this moment.
  bool require_ours() const {
    std::error_code absent;
    if (fs::exists(store_, absent) && !fs::is_directory(store_, absent))
      throw FileError("write a store to", store_, ENOTDIR);
    const bool has_files = std::ranges::any_of(
        fs::directory_iterator(store_, absent), [](const fs::directory_entry& entry) {
          return !entry.path().filename().native().starts_with('.');
        });
    if (has_files && !fs::exists(store_ / zarr::metadata_file, absent)) {
      fail("'{}' is not a store, and has other files in it; choose a new or empty folder",
           store_.string());
    }
    return !has_files;
  }

  /// A case keeps its group as others are added. Returns the groups that are dropped, which are
  /// unfinished.
  std::vector<std::string> list_cases(const StoreRecord& earlier) {
    std::map<std::string, std::string> groups;
    long long next = 0;
    for (const auto& [group, file] : earlier.cases) {
      groups[file] = group;
      next = std::max(next, std::stoll(group) + 1);
    }
    std::set<std::string> listed;
    for (const fs::path& file : files_) {
      const fs::path real = fs::weakly_canonical(file.parent_path()) / file.filename();
      const std::string name = to_utf8(real.lexically_relative(store_).native());
      if (!listed.insert(name).second)
        fail("'{}' is given twice; a store holds each case once", file.string());
      const auto old = groups.extract(name);
      record_.cases.push_back({old ? old.mapped() : fmt::format("{:06}", next++), name});
    }
    std::vector<std::string> dropped;
    for (const auto& [file, group] : groups) {
      if (finished_record(store_ / group)) {
        fail(
            "the store '{}' has the case '{}', by its path from the store, which is not among "
            "these; give it too, or choose another folder, or delete '{}'",
            store_.string(), printable(file), (store_ / group).string());
      }
      dropped.push_back(group);
    }
    return dropped;
  }

  std::vector<fs::path> files_;
  fs::path store_;
  const PrepareOptions& options_;
  Bodies bodies_;
  Layout first_;
  StoreRecord record_;
  std::set<std::string> warned_;
};

}  // namespace
}  // namespace results

PrepareReport prepare(const std::vector<std::filesystem::path>& results,
                      const std::filesystem::path& store, const PrepareOptions& options) {
  if (store.empty()) fail("the store's path is empty; give the name of a folder");
  const Shard shard = find_shard(options.rank, options.world_size);
  std::vector<std::filesystem::path> files = results::result_files(results);
  const std::int64_t own =
      (std::ssize(files) + shard.world_size - 1 - shard.rank) / shard.world_size;
  results::Preparation preparation(std::move(files), store, options);
  preparation.claim();
  PrepareReport report;
  for (std::int64_t i = 0; i < own; ++i) {
    std::optional<ProgressScope> progress;
    const bool is_written =
        preparation.make_case(shard.rank + i * shard.world_size, [&](double done) {
          progress.emplace("preparing", (static_cast<double>(i) + done) / static_cast<double>(own));
          report_progress("preparing", 0);
        });
    ++(is_written ? report.written : report.already_there);
  }
  return report;
}

}  // namespace headrace
