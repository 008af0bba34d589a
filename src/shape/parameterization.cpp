#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "headrace/parameters.hpp"

namespace headrace {
namespace {

using Group = Parameterization::Group;

Group checked_group(std::vector<std::string> names, std::vector<double> values, bool is_range) {
  if (names.empty() || values.empty() || values.size() % names.size() != 0) {
    fail("the table for ({}) has {} values; it needs one or more rows of {}",
         fmt::join(names, ", "), values.size(), names.size());
  }
  for (const std::string& name : names) {
    if (name.empty() || name.front() == ' ') fail("'{}' cannot name a parameter", name);
    if (std::ranges::count(names, name) > 1) fail("parameter '{}' is named twice in a table", name);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) {
      fail("parameter '{}' has the value {}; it must be finite", names[i % names.size()],
           values[i]);
    }
  }
  return {std::move(names), std::make_shared<std::vector<double>>(std::move(values)), is_range};
}

Group without_column(const Group& group, std::size_t column) {
  std::vector<std::string> names = group.names;
  names.erase(names.begin() + static_cast<std::ptrdiff_t>(column));
  auto values = std::make_shared<std::vector<double>>();
  for (std::size_t i = 0; i < group.values->size(); ++i) {
    if (i % group.names.size() != column) values->push_back((*group.values)[i]);
  }
  return {std::move(names), std::move(values), group.is_range};
}

}  // namespace

void Parameterization::add(Group group) {
  for (Group& old : groups_) {
    if (old.names == group.names) {
      old = std::move(group);
      return;
    }
    for (const std::string& name : group.names) {
      const auto found = std::ranges::find(old.names, name);
      if (found != old.names.end()) old = without_column(old, found - old.names.begin());
    }
  }
  std::erase_if(groups_, [](const Group& old) { return old.names.empty(); });
  groups_.push_back(std::move(group));
}

Parameterization Parameterization::with(std::string name, double value) const {
  return with_table({std::move(name)}, {value});
}

Parameterization Parameterization::with(std::string name, double low, double high) const {
  if (low > high) {
    fail("parameter '{}' runs from {} down to {}; give the low end first", name, low, high);
  }
  if (low == high) return with(std::move(name), low);
  Parameterization result = *this;
  result.add(checked_group({std::move(name)}, {low, high}, true));
  return result;
}

Parameterization Parameterization::with_table(std::vector<std::string> names,
                                              std::vector<double> values) const {
  Parameterization result = *this;
  result.add(checked_group(std::move(names), std::move(values), false));
  return result;
}

Parameterization Parameterization::with(const Parameterization& other) const {
  Parameterization result = *this;
  for (const Group& group : other.groups_) result.add(group);
  if (other.order_) result.order_ = other.order_;
  return result;
}

Parameterization Parameterization::ordered_by(std::string key, bool descending) const {
  if (std::ranges::count(names(), key) == 0) {
    fail("cannot order by '{}'; the parameters are: {}", key, fmt::join(names(), ", "));
  }
  Parameterization result = *this;
  result.order_ = {std::move(key), descending};
  return result;
}

std::vector<std::string> Parameterization::names() const {
  std::vector<std::string> all;
  for (const Group& group : groups_) all.insert(all.end(), group.names.begin(), group.names.end());
  return all;
}

}  // namespace headrace
