#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace headrace {

/// Says how each row of a sample draws the values of named parameters. Every parameter becomes a
/// column, whether or not the shape uses it. It is immutable: `with...` returns a changed copy, in
/// which the new values replace any of the same name.
class Parameterization {
 public:
  /// Parameters that are drawn together.
  struct Group {
    std::vector<std::string> names;
    /// Rows of one value for each name. A draw picks one row or, for a range, a value between two.
    std::shared_ptr<const std::vector<double>> values;
    bool is_range = false;

    std::size_t rows() const { return values->size() / names.size(); }
    friend bool operator==(const Group& a, const Group& b) {
      return a.names == b.names && a.is_range == b.is_range &&
             (a.values == b.values || *a.values == *b.values);
    }
  };

  struct Order {
    std::string key;
    bool descending = false;

    friend bool operator==(const Order&, const Order&) = default;
  };

  Parameterization with(std::string name, double value) const;
  /// A parameter that is uniform between `low` and `high`.
  Parameterization with(std::string name, double low, double high) const;
  /// A random row of a row-major table with a column for each name.
  Parameterization with_table(std::vector<std::string> names, std::vector<double> values) const;
  /// Adds all parameters of `other`, and takes its sort order if it has one.
  Parameterization with(const Parameterization& other) const;
  /// Samples come sorted by this parameter.
  Parameterization ordered_by(std::string key, bool descending = false) const;

  std::vector<std::string> names() const;
  const std::vector<Group>& groups() const { return groups_; }
  const std::optional<Order>& order() const { return order_; }

  friend bool operator==(const Parameterization&, const Parameterization&) = default;

 private:
  void add(Group group);

  std::vector<Group> groups_;
  std::optional<Order> order_;
};

}  // namespace headrace
