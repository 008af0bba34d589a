#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/memory.hpp"

namespace headrace {

/// Union-find with parity: each member records whether it is flipped (`turned`) relative to the
/// root of its set. The root is always the lowest member.
class ParityForest {
 public:
  /// Below 2^31, since the lowest bit of a link holds the parity.
  using Index = std::uint32_t;

  struct Place {
    Index root;
    bool turned;
  };

  explicit ParityForest(std::size_t size) : links_(size) {
    for (Index i = 0; i < size; ++i) links_[i] = i << 1;
  }

  Place find(Index member) {
    Index turned = 0;
    for (Index link = links_[member]; link >> 1 != member; link = links_[member]) {
      link = links_[link >> 1] ^ (link & 1);  // Path halving.
      links_[member] = link;
      turned ^= link & 1;
      member = link >> 1;
    }
    return {member, turned != 0};
  }

  /// Unites two sets. False if `a` and `b` are in one set already, with the contrary parity.
  bool join(Index a, Index b, bool opposite = false) {
    const Place first = find(a);
    const Place second = find(b);
    const bool turned = opposite != (first.turned != second.turned);
    if (first.root == second.root) return !turned;
    const auto [low, high] = std::minmax(first.root, second.root);
    links_[high] = low << 1 | Index{turned};
    return true;
  }

  bool is_one_set() const {
    for (Index i = 1; i < links_.size(); ++i) {
      if (links_[i] >> 1 == i) return false;
    }
    return true;
  }

  /// Keeps the sets, and resets every member's parity.
  void forget_turns() {
    for (Index& link : links_) link &= ~Index{1};
  }

 private:
  Buffer<Index> links_;
};

}  // namespace headrace
