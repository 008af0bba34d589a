#pragma once

#include <array>
#include <bit>

#include "simd/rows.hpp"

namespace headrace::cpu {

using simd::Columns3;
using simd::HitColumns;
using simd::Rows;
using simd::Scratch;
using simd::Subset;

/// A hit's columns, in the order of its members.
using Members = std::array<double*, HitColumns::member_count>;

inline Members members_of(const HitColumns& hit) { return std::bit_cast<Members>(hit); }

/// How many of a hit's first members that detail includes.
inline int member_count(kernel::Detail detail) {
  if (detail == kernel::Detail::closest) return HitColumns::member_count;
  return detail == kernel::Detail::gradient ? 4 : 1;
}

/// The columns that `detail` includes, each from `column(member)`. The others are null.
template <class MakeColumn>
HitColumns hit_columns(kernel::Detail detail, const MakeColumn& column) {
  Members members{};
  for (int i = 0; i < member_count(detail); ++i) members[i] = column(i);
  return std::bit_cast<HitColumns>(members);
}

/// Uninitialised.
inline HitColumns hit_columns(kernel::Detail detail, std::size_t rows, Scratch& scratch) {
  return hit_columns(detail, [&](int) { return scratch.column(rows); });
}

/// Candidate points on their way through a sampler's tests. The columns live in a Scratch.
struct Block : Rows {
  /// Drops all rows but these.
  void keep(Subset subset, Scratch& scratch) {
    if (subset.rows == nullptr) return;
    points = subset.gather(points, scratch);
    parameters = subset.gather(parameters, scratch);
    Members members = members_of(hit);
    for (double*& column : members) column = subset.gather(column, scratch);
    hit = std::bit_cast<HitColumns>(members);
    count = subset.count;
  }

  /// Keeps the rows for which `passes(row)` holds.
  template <class Test>
  void keep_if(Scratch& scratch, const Test& passes) {
    keep(Subset::all(count).where(scratch, [&](auto, auto row) { return passes(row); }), scratch);
  }

  /// What a boundary point knows of itself: its normal, its leaf, and perhaps its part and face.
  HitColumns hit{};
};

}  // namespace headrace::cpu
