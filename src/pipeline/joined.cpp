// Sources made of several others: end to end, and side by side.

#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "pipeline/fingerprint.hpp"
#include "pipeline/keys.hpp"
#include "pipeline/staged.hpp"

namespace headrace {
namespace {

using namespace pipeline;

/// The same source may be given twice, and should not draw the same points twice.
Item for_part(Item item, std::uint64_t part) {
  item.seed = key_for(Use::part, item.seed).child(part).bits();
  return item;
}

/// Adds the contents of `source` to a hash that stays 0 while no source has any.
std::uint64_t with_contents(std::uint64_t hash, const Source& source) {
  const std::uint64_t own = source.impl().contents();
  return own == 0 ? hash : Fingerprint(hash, own).bits();
}

/// Adds the families of `part` to `whole`. Returns false if the two had a family in common.
bool merge_families(Lineage& whole, const Lineage& part) {
  bool are_new = true;
  for (const std::uint64_t family : part.families) {
    if (std::ranges::count(whole.families, family) > 0) {
      are_new = false;
    } else {
      whole.families.push_back(family);
    }
  }
  return are_new;
}

class Concatenated final : public Staged {
 public:
  Concatenated(Traits traits, std::vector<Source> sources, std::vector<std::int64_t> starts)
      : Staged(traits, sources.front()), sources_(std::move(sources)), starts_(std::move(starts)) {}

  Pending start(const Item& item) const override {
    const std::size_t part = part_with(item.index);
    Item inner = part == 0 ? item : for_part(item, part);
    inner.index -= starts_[part];
    return pipeline::start(sources_[part], inner);
  }

  std::string name_of(std::int64_t index) const override {
    const std::size_t part = part_with(index);
    return sources_[part].name_of(index - starts_[part]);
  }

  Description describe(std::int64_t index) const override {
    const std::size_t part = part_with(index);
    return sources_[part].impl().describe(index - starts_[part]);
  }

  std::uint64_t fingerprint() const override {
    Fingerprint print("concatenate");
    for (const Source& source : sources_) print.add(source.impl().fingerprint());
    return print.bits();
  }

  std::uint64_t contents() const override {
    return std::accumulate(sources_.begin(), sources_.end(), std::uint64_t{0}, with_contents);
  }

  std::vector<std::string> part_names() const override {
    std::vector<std::string> names;
    for (const Source& source : sources_) {
      const std::vector<std::string> own = source.impl().part_names();
      if (names.empty()) names = own;
      if (own.empty() || own == names) continue;
      fail("the sources number different parts, ({}) and ({}); give each the same list as parts",
           fmt::join(names, ", "), fmt::join(own, ", "));
    }
    return names;
  }

  Lineage lineage() const override {
    Lineage whole{.period = traits().size, .is_distinct = true};
    std::vector<Lineage> parts;
    for (const Source& source : sources_) {
      const Lineage& part = parts.emplace_back(source.impl().lineage());
      whole.is_distinct &=
          merge_families(whole, part) && part.is_distinct && part.period == source.size();
    }
    whole.add_origins = [this, parts = std::move(parts)](std::int64_t index, auto& origins) {
      const std::size_t part = part_with(index);
      parts[part].add_origins(index - starts_[part], origins);
    };
    return whole;
  }

 private:
  std::size_t part_with(std::int64_t index) const {
    return std::ranges::upper_bound(starts_, index) - starts_.begin() - 1;
  }

  std::vector<Source> sources_;
  std::vector<std::int64_t> starts_;
};

class SideBySide final : public Staged {
 public:
  struct Side {
    std::string prefix;
    Source source;

    Item item_for(const Item& item) const { return for_part(item, Fingerprint(prefix).bits()); }

    void add_to(Batch& whole, const Batch& own) const {
      for (const auto& [name, array] : own) whole.set(prefix + name, array);
    }

    Batch own_in(const Batch& whole) const {
      Batch own;
      for (const auto& [name, array] : whole) {
        if (name.starts_with(prefix)) own.set(name.substr(prefix.size()), array);
      }
      return own;
    }
  };

  SideBySide(Traits traits, std::vector<Side> sides)
      : Staged(traits, sides.front().source), sides_(std::move(sides)) {}

  Pending start(const Item& item) const override {
    std::vector<Pending> parts;
    parts.reserve(sides_.size());
    for (const Side& side : sides_) {
      parts.push_back(pipeline::start(side.source, side.item_for(item)));
    }
    return [this, parts = std::move(parts)] {
      Batch whole;
      for (std::size_t i = 0; i < parts.size(); ++i) sides_[i].add_to(whole, parts[i]());
      return whole;
    };
  }

  Batch gather(std::span<const Item> items) const override {
    Batch whole;
    std::vector<Item> own(items.size());
    for (const Side& side : sides_) {
      std::ranges::transform(items, own.begin(), std::bind_front(&Side::item_for, &side));
      side.add_to(whole, side.source.impl().gather(own));
    }
    return whole;
  }

  std::shared_ptr<const void> prepare(const Item& item) const override {
    auto all = std::make_shared<std::vector<std::shared_ptr<const void>>>();
    for (const Side& side : sides_) all->push_back(side.source.impl().prepare(side.item_for(item)));
    return all;
  }

  Batch collate(std::span<const Batch> items) const override {
    // Columns that a later map has added belong to no side, and are stacked.
    std::vector<Batch> parts(items.size());
    std::ranges::transform(items, parts.begin(), [&](const Batch& item) { return strays(item); });
    Batch whole = Impl::collate(parts);  // NOLINT(bugprone-parent-virtual-call)
    for (const Side& side : sides_) {
      std::ranges::transform(items, parts.begin(), std::bind_front(&Side::own_in, &side));
      side.add_to(whole, side.source.impl().collate(parts));
    }
    return whole;
  }

  void mark_filler(const Batch& batch, std::span<const bool> mask) const override {
    for (const Side& side : sides_) side.source.impl().mark_filler(side.own_in(batch), mask);
  }

  std::string name_of(std::int64_t index) const override {
    std::vector<std::string> names;
    for (const Side& side : sides_) {
      std::string name = side.source.name_of(index);
      if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
    return fmt::to_string(fmt::join(names, ", "));
  }

  Description describe(std::int64_t index) const override {
    Description whole;
    for (const Side& side : sides_) {
      Description own = side.source.impl().describe(index);
      for (PointSet& points : own.point_sets) {
        points.prefix.insert(0, side.prefix);
        whole.point_sets.push_back(std::move(points));
      }
      for (const auto& [name, width] : own.standardized)
        whole.standardized[side.prefix + name] = width;
    }
    return whole;
  }

  std::uint64_t fingerprint() const override {
    Fingerprint print("side_by_side");
    for (const Side& side : sides_) {
      print.add(side.prefix);
      print.add(side.source.impl().fingerprint());
    }
    return print.bits();
  }

  std::uint64_t contents() const override {
    std::uint64_t hash = 0;
    for (const Side& side : sides_) hash = with_contents(hash, side.source);
    return hash;
  }

  std::vector<std::string> part_names() const override {
    std::vector<std::string> names;
    for (const Side& side : sides_)
      std::ranges::move(side.source.impl().part_names(), std::back_inserter(names));
    return names;
  }

  Lineage lineage() const override {
    const std::int64_t size = traits().size;
    Lineage whole{.period = std::min<std::int64_t>(size, 1), .is_distinct = true};
    std::vector<Lineage> parts;
    for (const Side& side : sides_) {
      const Lineage& part = parts.emplace_back(side.source.impl().lineage());
      const bool is_unrelated = merge_families(whole, part);
      if (part.period <= 1) continue;  // All items share that origin, so it links none.
      whole.is_distinct &=
          is_unrelated && part.is_distinct && (whole.period == 1 || whole.period == part.period);
      const std::int64_t factor = part.period / std::gcd(whole.period, part.period);
      whole.period = whole.period > size / factor ? size : whole.period * factor;
    }
    whole.add_origins = [parts = std::move(parts)](std::int64_t index, auto& origins) {
      for (const Lineage& part : parts) part.add_origins(index, origins);
    };
    return whole;
  }

 private:
  Batch strays(const Batch& item) const {
    Batch rest;
    for (const Batch::Entry& entry : item) {
      const auto owns = [&](const Side& side) { return entry.name.starts_with(side.prefix); };
      if (std::ranges::none_of(sides_, owns)) rest.set(entry.name, entry.array);
    }
    return rest;
  }

  std::vector<Side> sides_;
};

}  // namespace

Source concatenate(std::vector<Source> sources) {
  if (sources.empty()) fail("there are no sources to concatenate; give at least one");
  Source::Impl::Traits traits{.ragged = sources.front().impl().traits().ragged};
  std::vector<std::int64_t> starts;
  for (const Source& source : sources) {
    if (source.impl().traits().ragged != traits.ragged) {
      fail("items of varying size cannot be concatenated with items of fixed size");
    }
    starts.push_back(traits.size);
    if (__builtin_add_overflow(traits.size, source.size(), &traits.size)) {
      fail("the sources have too many items between them to number");
    }
    traits.on_calling_thread |= source.impl().traits().on_calling_thread;
    traits.random_stages = std::max(traits.random_stages, source.impl().traits().random_stages);
  }
  Source whole(std::make_shared<Concatenated>(traits, std::move(sources), std::move(starts)));
  whole.impl().part_names();  // Throws if they disagree.
  return whole;
}

Source side_by_side(std::vector<std::pair<std::string, Source>> sources) {
  if (sources.empty()) fail("there are no sources to set side by side; give at least one");
  Source::Impl::Traits traits{.size = sources.front().second.size(), .gathers = true};
  std::vector<SideBySide::Side> sides;
  for (const auto& [name, source] : sources) {
    if (name.empty() || name.find('/') != std::string::npos) {
      fail("a source cannot be named '{}'; a name is not empty, and has no '/'", name);
    }
    if (std::ranges::count(sides, name + '/', &SideBySide::Side::prefix) > 0) {
      fail("two sources are named '{}'; rename one", name);
    }
    if (source.size() != traits.size) {
      fail("'{}' has {} items and '{}' has {}; bring them to one size with repeat or take", name,
           source.size(), sources.front().first, traits.size);
    }
    traits.gathers &= source.impl().traits().gathers;
    traits.prepares |= source.impl().traits().prepares;
    traits.ragged |= source.impl().traits().ragged;
    traits.on_calling_thread |= source.impl().traits().on_calling_thread;
    sides.push_back({name + '/', source});
  }
  return Source(std::make_shared<SideBySide>(traits, std::move(sides)));
}

}  // namespace headrace
