// Decides what each column of an item is, and so how a motion changes it.

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "base/columns.hpp"
#include "base/fail.hpp"
#include "base/gpu.hpp"
#include "base/text.hpp"
#include "pipeline/staged.hpp"
#include "transform/components.hpp"
#include "transform/motion.hpp"

namespace headrace {
namespace transform {
namespace {

using pipeline::Description;
using query::Kind;

/// A column that the schema knows by its name.
struct KnownColumn {
  Kind kind;
  /// For a point or a vector: the name without its axis, and that axis.
  std::string_view stem{};
  int axis = 0;
};

std::optional<KnownColumn> known_column(std::string_view column) {
  const std::string_view name = own_name(column);
  for (const query::QuantityInfo& info : query::quantities()) {
    if (!name.starts_with(info.name)) continue;
    const std::string_view rest = name.substr(info.name.size());
    if (!info.has_axes() && rest.empty()) return KnownColumn{info.kind};
    if (info.has_axes() && is_coordinate(rest))
      return KnownColumn{info.kind, column.substr(0, column.size() - 1), rest[0] - 'x'};
  }
  return std::nullopt;
}

bool names(std::string_view given, std::string_view column) {
  return column == given ||
         (column.ends_with(given) && column[column.size() - given.size() - 1] == '/');
}

bool is_listed(const std::vector<std::string>& list, std::string_view column) {
  return std::ranges::any_of(list, [&](const std::string& given) { return names(given, column); });
}

/// Whether a field with so many components is a vector or a tensor.
bool has_direction(std::int64_t components, int dims) {
  return dims > 1 && (components == dims || (dims == 3 && (components == 6 || components == 9)));
}

/// Whether some motion with these options changes the column.
bool may_change(const AugmentOptions& options, std::string_view column, bool is_directed) {
  if (is_listed(options.keep, column)) return false;
  const bool turns = options.rotate || !options.mirror.empty();
  const std::optional<KnownColumn> known = known_column(column);
  if (!known) {
    return (is_directed && turns) ||
           (!options.mirror.empty() && is_listed(options.pseudovectors, column));
  }
  if (known->kind == Kind::point) return turns || options.scale || !options.translate.empty();
  return known->kind == Kind::vector ? turns : known->kind != Kind::invariant && options.scale;
}

[[noreturn]] void refuse_grid() {
  fail("augment cannot move an sdf grid with the points; leave the grid out, or move the shapes");
}

[[noreturn]] void refuse_standardized(std::string_view column) {
  fail(
      "{} is standardized, and moving it after that would be wrong; augment first, and then "
      "standardize with the statistics of the augmented source",
      excerpt(column));
}

/// The greatest among the item's sources, or 0 if none tells.
int declared_dims(const Description& description) {
  int dims = 0;
  for (const pipeline::PointSet& points : description.point_sets) {
    if (points.is_grid) refuse_grid();
    dims = std::max(dims, points.dims);
  }
  return dims;
}

/// Moves the columns of one item.
class ItemMover {
 public:
  ItemMover(const Batch& item, Description description, const AugmentOptions& options, Key key)
      : item_(item),
        description_(std::move(description)),
        options_(options),
        dims_(find_dims()),
        motion_(options, dims_, key) {
    require_columns(options.keep, "keep");
    require_columns(options.pseudovectors, "pseudovectors");
  }

  Batch moved() const {
    Batch result = item_;
    std::map<std::string_view, std::array<const Array*, 3>> with_axes;
    for (const auto& [name, array] : item_) {
      const std::optional<KnownColumn> known = known_column(name);
      const int width = known ? 0 : turning_width(name, array);
      if (!may_change(options_, name, width > 0)) continue;
      if (description_.standardized.contains(name)) refuse_standardized(name);
      if (!is_real(array.dtype()))
        fail("{} is {}; augment moves only floats", excerpt(name), name_of(array.dtype()));
      if (!known) {
        const double sign = is_listed(options_.pseudovectors, name) ? mirror_sign(name, width) : 1;
        result.set(name, width > 0 ? motion_.turn_rows(array, width, sign) : times(array, sign));
      } else if (known->kind == Kind::length || known->kind == Kind::measure) {
        double factor = 1;
        for (int i = known->kind == Kind::length ? 1 : measure_dims(name); i > 0; --i)
          factor *= motion_.scale();
        result.set(name, times(array, factor));
      } else {
        with_axes[known->stem][known->axis] = &array;
      }
    }
    for (const auto& [stem, columns] : with_axes) move_axes(std::string(stem), columns, result);
    return result;
  }

 private:
  int find_dims() const {
    int dims = 0;
    for (const auto& [name, array] : item_) {
      if (is_coordinate(own_name(name))) dims = std::max(dims, name.back() - 'x' + 1);
      const bool has_axes = array.shape().size() > 1 && array.shape().back() > 1;
      if (is_sdf(name) && has_axes && beside(name, "x") == nullptr) refuse_grid();
    }
    if (dims == 0) {
      fail("augment needs the points as columns x, y and z, and the item has {}",
           fmt::join(item_.names(), ", "));
    }
    return std::max(dims, declared_dims(description_));
  }

  void require_columns(const std::vector<std::string>& list, std::string_view option) const {
    for (const std::string& given : list) {
      if (std::ranges::any_of(item_, [&](auto& column) { return names(given, column.name); }))
        continue;
      fail("{} has {}, which is no column; the item has {}", option, excerpt(given),
           fmt::join(item_.names(), ", "));
    }
  }

  /// The column of that name on the same side, or null.
  const Array* beside(std::string_view column, std::string_view name) const {
    return item_.find(prefix_of(column).append(name));
  }

  /// The components of a field that is a vector or a tensor, and 0 for any other.
  int turning_width(std::string_view name, const Array& array) const {
    const Array::Extents& shape = array.shape();
    const Array* const x = beside(name, "x");
    const bool undoes_normalize =
        own_name(name) == center_column && beside(name, scale_column) != nullptr;
    if (!is_real(array.dtype()) || shape.empty() || (x != nullptr && x->shape() == shape) ||
        (undoes_normalize && shape.size() == 1)) {
      return 0;
    }
    if (dims_ > 1 && shape.size() > 2 && shape.back() == dims_ && shape.end()[-2] == dims_)
      return dims_ * dims_;
    if (has_direction(shape.back(), dims_)) return static_cast<int>(shape.back());
    // A 2-D simulation has the column z too.
    if (shape.back() != 2 || !is_flat(beside(name, "z"))) return 0;
    if (motion_.tilts()) {
      if (is_listed(options_.keep, name)) return 0;
      fail("{} is a vector in the plane, and cannot leave it; rotate about z, or list it in keep",
           excerpt(name));
    }
    return 2;
  }

  /// A flat result's scalar stands for the component along z.
  double mirror_sign(std::string_view name, int width) const {
    const bool is_along_z = width == 0 && !motion_.tilts() && is_flat(beside(name, "z"));
    return motion_.handedness() * (is_along_z ? motion_.z_sign() : 1);
  }

  static bool is_flat(const Array* z) {
    if (z == nullptr || z->size() < 2) return false;
    const Array heights = z->as(DType::float64);
    const std::span all = heights.values<double>();
    return std::ranges::adjacent_find(all, std::not_equal_to()) == all.end();
  }

  int measure_dims(std::string_view area) const {
    const auto& sets = description_.point_sets;
    const auto own = std::ranges::find(sets, prefix_of(area), &pipeline::PointSet::prefix);
    if (own != sets.end()) return own->measure_dims;
    if (sets.size() == 1) return sets[0].measure_dims;  // A map has renamed its columns.
    // Plain arrays do not tell. Of a result, lines have an sdf as volumes do.
    if (sets.empty() && beside(area, "normal_x") != nullptr) return dims_ - 1;
    if (sets.empty() && beside(area, "sdf") != nullptr && beside(area, row_column) == nullptr)
      return dims_;
    fail(
        "{} may be a length, an area or a volume, so it cannot be scaled; augment the source that "
        "it was drawn from, or list it in keep",
        excerpt(area));
  }

  void move_axes(const std::string& stem, const std::array<const Array*, 3>& columns,
                 Batch& result) const {
    for (int axis = 0; axis < 3; ++axis) {
      for (int other = 0; other < 3 && columns[axis] != nullptr; ++other) {
        if (!motion_.mixes(axis, other)) continue;
        const Array* const needed = columns[other];
        if (needed != nullptr && needed->dtype() == columns[axis]->dtype() &&
            needed->shape() == columns[axis]->shape()) {
          continue;
        }
        fail("rotating '{0}{1}' takes '{0}{2}' too, of the same type and shape and not in keep",
             stem, axis_names[axis], axis_names[other]);
      }
    }
    const bool are_points = known_column(stem + 'x')->kind == Kind::point;
    const std::array<Array, 3> moved = motion_.move_columns(columns, are_points);
    for (int axis = 0; axis < 3; ++axis) {
      if (columns[axis] != nullptr) result.set(stem + "xyz"[axis], moved[axis]);
    }
  }

  const Batch& item_;
  Description description_;
  const AugmentOptions& options_;
  int dims_;
  Motion motion_;
};

class Augmented final : public pipeline::Transformed {
 public:
  Augmented(const Source& source, AugmentOptions options)
      : Transformed(source, {.is_random = true}), options_(std::move(options)) {}

  std::uint64_t fingerprint() const override {
    const auto& [rotate, scale, mirror, translate, keep, pseudovectors] = options_;
    const auto [axis, most] = rotate.value_or(RandomRotation{-2});
    pipeline::Fingerprint print("augment", model().impl().fingerprint(), axis.value_or(-1),
                                most.value_or(-1), mirror);
    print.add_each(scale.value_or(std::array{1.0, 1.0}));
    print.add_each(translate);
    print.add_each(keep);
    print.add_each(pseudovectors);
    return print.bits();
  }

 private:
  Batch transform(Batch columns, const Item& item) const override {
    const Batch host = columns.to_host();
    for (const auto& [name, array] :
         ItemMover(host, model().impl().describe(item.index), options_, key_of(item)).moved()) {
      if (array.owner() != host.at(name).owner())
        columns.set(name, placed_on(columns.at(name).gpu(), array));
    }
    return columns;
  }

  AugmentOptions options_;
};

/// Refuses at once what the first item's description shows to be wrong.
void check_source(const Source& source, const AugmentOptions& options) {
  if (source.impl().traits().ragged) fail("augment is for points; apply it before making graphs");
  if (source.size() == 0) return;
  const Description first = source.impl().describe(0);
  const int declared = declared_dims(first);
  const int dims = declared > 0 ? declared : 3;
  const Motion trial(options, dims, Key(0));
  for (const auto& [name, components] : first.standardized) {
    const bool is_directed = has_direction(static_cast<std::int64_t>(components), dims);
    if (may_change(options, name, is_directed && own_name(name) != center_column))
      refuse_standardized(name);
  }
}

}  // namespace
}  // namespace transform

Source augment(const Source& source, AugmentOptions options) {
  transform::check_options(options);
  for (const std::string& name : options.pseudovectors) {
    if (transform::known_column(name) || transform::is_listed(options.keep, name))
      fail("pseudovectors has {}, which is in keep or is not a field", excerpt(name));
  }
  transform::check_source(source, options);
  return Source(std::make_shared<transform::Augmented>(source, std::move(options)));
}

}  // namespace headrace
