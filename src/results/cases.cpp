#include "results/cases.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/lazy.hpp"
#include "cells/edges.hpp"
#include "pipeline/fingerprint.hpp"
#include "results/case_files.hpp"
#include "results/open.hpp"
#include "results/store/stored_table.hpp"

namespace headrace::results {
namespace {

namespace fs = std::filesystem;

class FileCases final : public Cases {
 public:
  FileCases(const std::vector<fs::path>& patterns, const ResultSourceOptions& options)
      : read_{options.fields, options.block},
        at_(options.at.value_or(At::cells)),
        dtype_(options.dtype.value_or(DType::float32)),
        bodies_(options.distance_to, options.cache_bytes / 4) {
    files = result_files(patterns);
  }

  std::unique_ptr<Table> open(std::size_t number, const WarningHandler& on_warning) const override {
    const cells::CellMesh mesh = open_result(files[number], read_, at_);
    return make_table(mesh, at_, dtype_, bodies_.beside(files[number], on_warning));
  }

  const Layout& first_layout() const override {
    return first_.get([&] {
      for (std::size_t i = 0; i + 1 < files.size(); ++i) {
        try {
          return layout_of(open_result(files[i], read_, at_), at_, dtype_);
        } catch (const FileError&) {     // NOLINT(bugprone-empty-catch): its own item reports it.
        } catch (const InvalidInput&) {  // NOLINT(bugprone-empty-catch)
        }
      }
      return layout_of(open_result(files.back(), read_, at_), at_, dtype_);
    });
  }

  bool has_edges() const override { return at_ == At::points; }
  Array edges(std::size_t number) const override {
    return cells::edges_of(open_result(files[number], read_, at_));
  }
  bool has_chosen_fields() const override { return true; }
  std::uint64_t fingerprint() const override { return fingerprint_of(read_, at_, dtype_, bodies_); }

  std::uint64_t contents() const override {
    std::vector<fs::path> inputs;
    for (const fs::path& file : files) {
      try {
        std::ranges::copy(bodies_.inputs_of(file), std::back_inserter(inputs));
      } catch (const FileError&) {     // NOLINT(bugprone-empty-catch): its own item reports it.
      } catch (const InvalidInput&) {  // NOLINT(bugprone-empty-catch)
      }
    }
    return hash_contents(inputs);
  }

 private:
  ResultOptions read_;
  At at_;
  DType dtype_;
  Bodies bodies_;
  Lazy<Layout> first_;
};

class StoreCases final : public Cases {
 public:
  StoreCases(fs::path store, StoreRecord record)
      : store_(std::move(store)), record_(std::move(record)) {
    for (std::size_t i = 0; i < record_.cases.size(); ++i) {
      report_progress("listing",
                      static_cast<double>(i) / static_cast<double>(record_.cases.size()));
      files.push_back((store_ / record_.cases[i].file).lexically_normal());
      const CaseRecord found = finished(i);
      if (i == 0) first_ = found.layout(source_of(0));
      inputs_.push_back(found.inputs);
    }
  }

  std::unique_ptr<Table> open(std::size_t number,
                              const WarningHandler& /*on_warning*/) const override {
    const CaseRecord found = finished(number);
    if (found.inputs != inputs_[number])
      fail("{} was prepared again after this source was made; make a new one", source_of(number));
    return stored_table(store_ / record_.cases[number].group, found, source_of(number));
  }

  const Layout& first_layout() const override { return first_; }
  bool has_chosen_fields() const override { return false; }
  std::uint64_t fingerprint() const override {
    return pipeline::Fingerprint(record_.options).bits();
  }

  std::uint64_t contents() const override {
    pipeline::Fingerprint print;
    print.add_each(inputs_);
    return print.bits();
  }

 private:
  std::string source_of(std::size_t number) const {
    return printable(
        fmt::format("'{}' in the store '{}'", files[number].string(), store_.string()));
  }

  CaseRecord finished(std::size_t number) const {
    std::optional<CaseRecord> found = CaseRecord::read(store_ / record_.cases[number].group);
    if (!found || found->options != record_.options) {
      fail("{} is not finished; run prepare again, or wait for all its ranks", source_of(number));
    }
    return *std::move(found);
  }

  fs::path store_;
  StoreRecord record_;
  Layout first_;
  std::vector<std::string> inputs_;
};

}  // namespace

std::unique_ptr<Cases> find_cases(const std::vector<fs::path>& paths,
                                  const ResultSourceOptions& options) {
  for (const fs::path& path : paths) {
    std::optional<StoreRecord> record =
        fs::is_directory(path) ? StoreRecord::read(path) : std::nullopt;
    if (!record) continue;
    if (paths.size() > 1)
      fail("'{}' is a store; give it alone, and concatenate the sources", path.string());
    if (options.distance_to || !options.block.empty() ||
        options.at.value_or(record->at) != record->at) {
      fail("'{}' is a store of rows at {}; give at, block and distance_to to prepare",
           path.string(), name_of(record->at));
    }
    return std::make_unique<StoreCases>(fs::canonical(path), *std::move(record));
  }
  return std::make_unique<FileCases>(paths, options);
}

}  // namespace headrace::results
