#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "base/budget_cache.hpp"
#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "headrace/results.hpp"
#include "io/glob.hpp"
#include "pipeline/description.hpp"
#include "pipeline/fingerprint.hpp"
#include "query/schema.hpp"
#include "results/cases.hpp"
#include "results/draw.hpp"
#include "results/open.hpp"

namespace headrace {
namespace results {
namespace {

using pipeline::Fingerprint;

/// A case, ready to be drawn from.
struct OpenCase {
  std::unique_ptr<Table> table;
  Population population;
  /// The table's columns to take, and the items' columns by those names.
  std::vector<std::string> taken{};
  std::vector<FieldChoice> columns{};
  Batch field_data{};
  std::vector<std::string> warnings{};

  std::size_t bytes() const { return table->bytes() + population.bytes(); }
};

struct CaseEdges {
  Array edges;

  std::size_t bytes() const { return edges.size_bytes(); }
};

class Results final : public Source::Impl {
 public:
  Results(std::unique_ptr<Cases> cases, ResultSourceOptions options)
      : Impl({.size = std::ssize(cases->files)}),
        cases_(std::move(cases)),
        options_(std::move(options)),
        cache_(options_.cache_bytes),
        edges_(options_.cache_bytes) {
    // A store's fields are known at once.
    if (!cases_->has_chosen_fields()) require_fields(*cases_->open(0, {}));
  }

  Batch fetch(const Item& item) const override {
    const auto open = cached_case(item.index);
    const Batch rows = open->population.draw(*open->table, open->taken, Key(item.item_seed()));
    Batch columns;
    for (const auto& [name, stored] : open->columns) {
      const Array& column = rows.at(stored);
      const bool is_real = cells::is_real(scalar_of(column.dtype()));
      if (is_real && options_.dtype.value_or(column.dtype()) != column.dtype()) {
        columns.set(name,
                    column_of({stored, row_size(column), cells::Values(field_of(stored, column))},
                              real_type(*open->table), open->table->layout.source));
      } else {
        columns.set(name, name == stored ? column : column.copy());
      }
    }
    for (const auto& [name, array] : open->field_data) columns.set(name, array.copy());
    return columns;
  }

  pipeline::Description describe(std::int64_t index) const override {
    pipeline::PointSet points{.measure_dims = std::max(0, cases_->first_layout().dimension),
                              .is_result = true};
    if (cases_->has_edges() && !options_.num_points) {
      points.edges = [this, index] {
        return edges_.get(std::to_string(index), [&] { return CaseEdges{cases_->edges(index)}; })
            ->edges;
      };
    }
    if (!options_.weighted && options_.bounds == AxisRanges{})
      points.moments = std::bind_front(&Results::moments, this, index);
    return {{std::move(points)}};
  }

  std::string name_of(std::int64_t index) const override { return cases_->files[index]; }

  /// Files count by their names below the folder that they share, so that it may move.
  std::uint64_t fingerprint() const override {
    Fingerprint print("results", cases_->fingerprint(), options_.num_points.value_or(0),
                      options_.weighted, options_.dtype ? headrace::name_of(*options_.dtype) : "",
                      options_.fields.has_value());
    for (const auto& [name, stored] : choices()) print.add(Fingerprint(name, stored).bits());
    for (const auto& ends : options_.bounds)
      print.add_each(ends.value_or(std::array{-HUGE_VAL, HUGE_VAL}));
    const std::size_t folder = io::shared_folder_length(cases_->files);
    for (const std::filesystem::path& file : cases_->files)
      print.add(std::string_view(file.native()).substr(folder));
    return print.bits();
  }

  std::uint64_t contents() const override { return cases_->contents(); }

  /// A result is the same origin in every source, whether it is read from its file or from a store.
  Lineage lineage() const override {
    const auto add_origins = [this](std::int64_t index, std::vector<std::uint64_t>& origins) {
      std::error_code unresolved;
      const std::filesystem::path real =
          std::filesystem::weakly_canonical(cases_->files[index], unresolved);
      origins.push_back(Fingerprint((unresolved ? cases_->files[index] : real).native()).bits());
    };
    return {.period = traits().size,
            .families = {Fingerprint("results").bits()},
            .add_origins = add_origins};
  }

 private:
  std::shared_ptr<const OpenCase> cached_case(std::int64_t index) const {
    auto open = cache_.get(std::to_string(index), [&] { return open_case(index); });
    for (const std::string& warning : open->warnings) warn(warning);
    return open;
  }

  /// Of those columns that a draw takes from the table unchanged.
  pipeline::ColumnMoments moments(std::int64_t index, const std::vector<std::string>& names) const {
    const auto open = cached_case(index);
    const Table& table = *open->table;
    pipeline::ColumnMoments found;
    for (const auto& [name, stored] : open->columns) {
      const bool is_rescaled =
          options_.num_points && stored == query::info_of(query::Quantity::weight).name;
      if (std::ranges::count(names, name) == 0 || is_rescaled) continue;
      const ColumnInfo& column = *std::ranges::find(table.columns, stored, &ColumnInfo::name);
      found[name] = table.moments(column);
      if (column.dtype != DType::float64 || real_type(table) != DType::float32) continue;
      // A column that is constant once it is rounded must equal its mean.
      for (Moments& each : found[name]) {
        if (static_cast<float>(each.min) != static_cast<float>(each.max)) continue;
        each.mean = each.min = each.max = static_cast<float>(each.min);
        each.squares = 0;
      }
    }
    return found;
  }

  /// By the names that the tables have.
  std::vector<FieldChoice> choices() const {
    std::vector<FieldChoice> all = options_.fields.value_or(std::vector<FieldChoice>());
    for (FieldChoice& choice : all) {
      if (cases_->has_chosen_fields()) choice.stored = choice.name;
    }
    return all;
  }

  DType real_type(const Table& table) const {
    return options_.dtype.value_or(table.columns.at(0).dtype);
  }

  static bool has_field(const Table& table, const std::string& name) {
    return std::ranges::count(table.layout.fields, name, &ColumnInfo::name) > 0;
  }

  void require_fields(const Table& table) const {
    for (const auto& [name, stored] : choices()) {
      if (has_field(table, stored) || find_field(table.field_data, stored) != nullptr) {
        require_free_name(name, table.layout.source);
        continue;
      }
      std::vector<std::string> names;
      names.reserve(table.layout.fields.size() + table.field_data.size());
      for (const ColumnInfo& field : table.layout.fields) names.push_back(field.name);
      for (const cells::StoredField& field : table.field_data) names.push_back(field.name);
      fail("{}: there is no field {}. It has: {}", table.layout.source, excerpt(stored),
           names.empty() ? "none" : printable(fmt::to_string(fmt::join(names, ", "))));
    }
  }

  OpenCase open_case(std::size_t number) const {
    std::vector<std::string> warnings;
    std::unique_ptr<Table> opened = cases_->open(
        number, [&](const ItemWarning& warning) { warnings.push_back(warning.message); });
    const Table& table = *opened;
    require_fields(table);
    table.layout.require_like(cases_->first_layout());
    OpenCase open{std::move(opened),
                  {table, options_.num_points, options_.weighted, options_.bounds}};
    open.warnings = std::move(warnings);

    for (const ColumnInfo& column : table.columns) {
      if (is_own_column(column.name)) open.columns.push_back({column.name});
    }
    for (const ColumnInfo& field : cases_->first_layout().fields) {
      if (!options_.fields) open.columns.push_back({field.name});
    }
    for (const FieldChoice& choice : choices()) {
      if (has_field(table, choice.stored)) {
        open.columns.push_back(choice);
        continue;
      }
      const Array values = column_of(*find_field(table.field_data, choice.stored), real_type(table),
                                     table.layout.source);
      open.field_data.set(choice.name,
                          values.shape()[1] == 1 ? values.reshaped({values.shape()[0]}) : values);
    }
    for (const FieldChoice& column : open.columns) {
      if (std::ranges::count(open.taken, column.stored) == 0) open.taken.push_back(column.stored);
    }
    return open;
  }

  std::unique_ptr<Cases> cases_;
  ResultSourceOptions options_;
  BudgetCache<OpenCase> cache_;
  BudgetCache<CaseEdges> edges_;
};

}  // namespace
}  // namespace results

Source result_source(const std::vector<std::filesystem::path>& results,
                     ResultSourceOptions options) {
  const std::int64_t count = options.num_points.value_or(1);
  if (count < 1 || std::cmp_greater(count, cells::most_cells))
    fail("num_points is {}; it must be from 1 to {}", count, cells::most_cells);
  if (options.weighted && !options.num_points) fail("weighted is for draws; give num_points");
  if (options.cache_bytes < 0)
    fail("cache_bytes is {}; it cannot be negative", options.cache_bytes);
  for (std::size_t axis = 0; axis < options.bounds.size(); ++axis) {
    const auto [low, high] = options.bounds[axis].value_or(std::array{0.0, 0.0});
    if (!(low <= high))
      fail("the bounds of {} are {} and {}; give the lower first", axis_names[axis], low, high);
  }
  query::precision_of(options.dtype.value_or(DType::float32));
  results::check_choices(options.fields);
  std::unique_ptr<results::Cases> cases = results::find_cases(results, options);
  return Source(std::make_shared<results::Results>(std::move(cases), std::move(options)));
}

}  // namespace headrace
