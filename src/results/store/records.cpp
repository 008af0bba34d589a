#include "results/store/records.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/input.hpp"
#include "results/table.hpp"

namespace headrace::results {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_damaged(const fs::path& path, const OrderedJson::exception& error) {
  fail("'{}' is damaged ({}); delete it, and run prepare again", path.string(),
       printable(error.what()));
}

/// What `parse` makes of our attributes of the group in `folder`, if there is a group.
template <class Parse>
auto read_group(const fs::path& folder, const Parse& parse)
    -> std::optional<decltype(parse(OrderedJson()))> {
  const fs::path path = folder / zarr::metadata_file;
  if (!fs::exists(path)) return std::nullopt;
  Input input(file_stream(path), "");
  try {
    const OrderedJson group = OrderedJson::parse(input.take_all());
    if (!group.contains("attributes") || !group["attributes"].contains("headrace")) {
      fail("it belongs to some other Zarr store; choose another folder");
    }
    return parse(group["attributes"]["headrace"]);
  } catch (const OrderedJson::exception& error) {
    fail_damaged(path, error);
  } catch (const InvalidInput& error) {
    fail("'{}': {}", path.string(), error.what());
  }
}

std::int64_t count_in(const OrderedJson& object, const char* key, std::int64_t least,
                      std::uint64_t most) {
  const auto count = object.at(key).get<std::int64_t>();
  if (count < least || std::cmp_greater(count, most))
    fail("{} is {}, so the store is damaged", key, count);
  return count;
}

Scalar scalar_in(const OrderedJson& object) {
  for (int i = 0; i <= static_cast<int>(Scalar::f64); ++i) {
    if (object.at("dtype") == name_of(static_cast<Scalar>(i))) return static_cast<Scalar>(i);
  }
  fail("a dtype is not known, so the store is damaged");
}

}  // namespace

std::optional<StoreRecord> StoreRecord::read(const fs::path& store) {
  return read_group(store, [](const OrderedJson& json) {
    if (json.value("format", "") != "results") fail("it is not the root of a store of results");
    if (json.at("version") != version)
      fail("the store is of version {}; upgrade headrace to open it", json.at("version").dump());
    StoreRecord record{parse_at(json.at("at").get<std::string>()), json.at("options")};
    for (const OrderedJson& each : json.at("cases")) {
      const Case& added = record.cases.emplace_back(Case{each.at("group"), each.at("file")});
      if (added.group.empty() || added.group.size() > 18 ||
          added.group.find_first_not_of("0123456789") != std::string::npos) {
        fail("a case's group is {}, so the store is damaged", excerpt(added.group));
      }
    }
    if (record.cases.empty()) fail("it lists no cases, so the store is damaged");
    return record;
  });
}

std::string StoreRecord::metadata() const {
  OrderedJson list = OrderedJson::array();
  for (const Case& each : cases) list.push_back({{"group", each.group}, {"file", each.file}});
  return zarr::group_metadata({{"headrace",
                                {{"format", "results"},
                                 {"version", version},
                                 {"at", name_of(at)},
                                 {"options", options},
                                 {"cases", list}}}});
}

std::optional<CaseRecord> CaseRecord::read(const fs::path& folder) {
  return read_group(folder, [](const OrderedJson& json) {
    CaseRecord record{json.at("file"), json.at("options"), json.at("inputs"),
                      count_in(json, "rows", 0, cells::most_cells), json.at("dimension")};
    for (const OrderedJson& each : json.at("columns")) {
      record.columns.push_back({each.at("name"), parse_dtype(each.at("dtype").get<std::string>()),
                                count_in(each, "width", 1, INT32_MAX)});
    }
    for (const OrderedJson& each : json.at("field_data")) {
      record.field_data.push_back({each.at("name"), scalar_in(each),
                                   count_in(each, "rows", 0, cells::most_cells),
                                   count_in(each, "width", 1, INT32_MAX)});
    }
    return record;
  });
}

std::string CaseRecord::metadata() const {
  OrderedJson own = OrderedJson::array(), whole = OrderedJson::array();
  for (const ColumnInfo& column : columns) {
    own.push_back({{"name", column.name},
                   {"array", folder_of(column).string()},
                   {"dtype", name_of(column.dtype)},
                   {"width", column.width}});
  }
  for (const Field& field : field_data) {
    whole.push_back({{"name", field.name},
                     {"array", folder_of(field).string()},
                     {"dtype", name_of(field.type)},
                     {"rows", field.tuples},
                     {"width", field.components}});
  }
  return zarr::group_metadata({{"headrace",
                                {{"file", file},
                                 {"options", options},
                                 {"inputs", inputs},
                                 {"rows", rows},
                                 {"dimension", dimension},
                                 {"columns", own},
                                 {"field_data", whole}}}});
}

Layout CaseRecord::layout(std::string source) const {
  Layout layout{std::move(source), dimension, columns};
  std::erase_if(layout.fields, [](const ColumnInfo& column) { return is_own_column(column.name); });
  return layout;
}

zarr::Shard CaseRecord::shard_of(const ColumnInfo& column) const {
  return {scalar_of(column.dtype), static_cast<std::uint64_t>(rows),
          static_cast<std::uint64_t>(column.width), chunk_rows};
}

OrderedJson statistics_of(const Array& column) {
  OrderedJson all;
  for (const Moments& each : moments_of(column)) {
    all["count"].push_back(each.count);
    all["nan_count"].push_back(each.nan_count);
    all["infinite_count"].push_back(each.infinite_count);
    all["mean"].push_back(each.count > 0 ? each.mean : NAN);
    all["std"].push_back(each.deviation());
    all["min"].push_back(each.min);
    all["max"].push_back(each.max);
  }
  return all;
}

std::vector<Moments> read_moments(const fs::path& folder, const ColumnInfo& column) {
  const fs::path path = folder / folder_of(column) / zarr::metadata_file;
  Input input(file_stream(path), "");
  try {
    const OrderedJson all = OrderedJson::parse(input.take_all()).at("attributes").at("statistics");
    std::vector<Moments> found;
    for (std::int64_t i = 0; i < column.width; ++i) {
      const auto value = [&](const char* key) { return all.at(key).at(i); };
      Moments& own =
          found.emplace_back(Moments{value("count"), value("nan_count"), value("infinite_count")});
      if (own.count == 0) continue;
      own.mean = value("mean");
      own.squares = std::pow(value("std").get<double>(), 2) * static_cast<double>(own.count);
      own.min = value("min");
      own.max = value("max");
    }
    return found;
  } catch (const OrderedJson::exception& error) {
    fail_damaged(path, error);
  }
}

zarr::Shard shard_of(const Field& field) {
  const auto rows = static_cast<std::uint64_t>(field.tuples);
  return {field.type, rows, static_cast<std::uint64_t>(field.components),
          std::max<std::uint64_t>(rows, 1)};
}

fs::path folder_of(const ColumnInfo& column) { return zarr::node_name(column.name); }
fs::path folder_of(const Field& field) {
  return fs::path("field_data") / zarr::node_name(field.name);
}

}  // namespace headrace::results
