#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "math/portable.hpp"

namespace headrace::accel {

/// Numbers some of a grid's cells from 0 up, in order, at two bits a cell.
class SparseCells {
 public:
  template <class IsMember>
  SparseCells(std::size_t cells, const IsMember& is_member) : groups_(cells / 32 + 1) {
    for (std::size_t cell = 0; cell < cells; ++cell) {
      Group& group = groups_[cell / 32];
      if (cell % 32 == 0) group.first = size_;
      const std::uint32_t bit = is_member(cell) ? 1 : 0;
      group.members |= bit << cell % 32;
      size_ += bit;
    }
  }

  std::size_t size() const { return size_; }
  bool contains(std::size_t cell) const {
    return (groups_[cell / 32].members >> cell % 32 & 1) != 0;
  }
  std::size_t number_of(std::size_t member) const {
    const Group& group = groups_[member / 32];
    return group.first + math::count_ones(group.members & ((1U << member % 32) - 1));
  }

 private:
  /// For 32 cells.
  struct Group {
    std::uint32_t members = 0;
    std::uint32_t first = 0;
  };

  std::vector<Group> groups_;
  std::uint32_t size_ = 0;
};

}  // namespace headrace::accel
