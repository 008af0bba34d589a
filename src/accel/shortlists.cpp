#include "accel/shortlists.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "simd/columns.hpp"

namespace headrace::accel {
namespace {

using View = ShortlistView;

/// Only one query in so many is looked at. A prime keeps in step with no grid of queries.
constexpr std::size_t queries_a_look = 31;
/// A cube is split once the queries that were looked at have made this many visits.
constexpr std::size_t visits_a_split = 40;
constexpr std::size_t most_words_a_split = 8 + 8 * sizeof(Shortlist) / sizeof(std::uint32_t);

/// Lists beyond this would miss the cache more often than they save a visit.
std::size_t most_bytes_for(std::size_t triangles) {
  return std::clamp<std::size_t>(2048 * triangles, 16 << 20, 256 << 20);
}

bool are_equal(const Shortlist& a, const Shortlist& b) {
  return a.level == b.level &&
         std::equal(a.targets, a.targets + a.count, b.targets, b.targets + b.count);
}

/// Copies the list to `place`, and returns the number of words that it takes.
std::uint32_t store(const Shortlist& list, std::uint32_t* place) {
  std::memcpy(place, &list, (1 + list.count) * sizeof *place);
  return 1 + list.count;
}

simd::Cube cube_of(const View::Address& address, int depth) {
  const float reach = std::ldexp(1.0F, View::reach_of(static_cast<int>(address.shell)));
  const float half_side = std::ldexp(reach, -View::grid_bits - depth);
  const auto along = [&](std::uint32_t units) {
    return static_cast<float>(2 * (units >> (View::octree_bits - depth)) + 1) * half_side - reach;
  };
  return {{along(address.x), along(address.y), along(address.z)}, half_side};
}

/// Whether the octants of a cube have lists so nearly as long as its own that further splits
/// would not help.
bool gains_little(const Shortlist& whole, const std::array<Shortlist, 8>& octants) {
  std::size_t count = 0;
  for (const Shortlist& list : octants) count += list.count;
  return count + 6 > std::size_t{8} * whole.count;
}

}  // namespace

Shortlists::Shortlists(const Kernels& kernels, const kernel::WideBvhView& bvh, BudgetLease& lease)
    : kernels_(kernels),
      bvh_(bvh),
      lease_(lease),
      words_(most_bytes_for(bvh.faces.size) / sizeof(std::uint32_t)) {
  constexpr std::uint32_t root = View::beyond + 1;
  std::fill_n(words_.data(), root, 2 * root);
  store({.count = 1, .level = 0, .is_final = 0, .targets = {0}}, &words_[root]);
  used_ = View::beyond + Shortlist::capacity;
}

void Shortlists::learn_from(std::size_t count, Columns3 points) const {
  thread_local std::size_t wait = 0;
  for (; wait < count; wait += queries_a_look) {
    const math::Vec3d local = (simd::row_of(points, wait) - bvh_.centre) * bvh_.scale;
    if (dot(local, local) < 0x1p40) split_at(math::to_vec3<float>(local));
  }
  wait -= count;
}

std::uint32_t Shortlists::add_branch(const std::array<Shortlist, 8>& octants) const {
  // The entries, which count from the start for now, and then the lists, each just once.
  std::array<std::uint32_t, most_words_a_split> block;
  std::uint32_t size = octants.size();
  // A search reads whole vectors of targets, and must not reach what another thread is writing.
  std::size_t read = 0;
  for (std::size_t i = 0; i < octants.size(); ++i) {
    std::size_t same = 0;
    while (!are_equal(octants[same], octants[i])) ++same;
    block[i] = same < i ? block[same] : size;
    if (same == i) size += store(octants[i], &block[size]);
    const std::size_t vectors = (octants[i].count + kernels_.width - 1) / kernels_.width;
    read = std::max(read, block[i] + 1 + std::max<std::size_t>(vectors, 1) * kernels_.width);
  }

  // Rounding up keeps each eight entries within one cache line.
  const std::size_t start = used_.fetch_add((read + 7) / 8 * 8, std::memory_order_relaxed);
  if (!has_room_to(start + read)) return 0;
  for (std::size_t i = 0; i < size; ++i) {
    words_[start + i] = i < octants.size() ? 2 * (start + block[i]) : block[i];
  }
  return start;
}

bool Shortlists::has_room_to(std::size_t end) const {
  return end <= words_.size() &&
         lease_.grow_to((end * sizeof(std::uint32_t) / bytes_a_step + 1) * bytes_a_step);
}

void Shortlists::split_at(const math::Vec3f& point) const {
  const View::Address address = View::address_of(point);
  std::uint32_t place = address.first_place();
  if (place == View::beyond) return;
  std::uint32_t entry = view().entry_at(place);
  int depth = 0;
  for (std::uint32_t path = address.path(); View::is_branch(entry); path <<= 3, ++depth) {
    place = entry / 2 + (path >> 29);
    entry = view().entry_at(place);
  }
  const auto lists = view();
  const Shortlist& whole = lists.list_of(entry);
  if (whole.is_final != 0) return;
  // The dearer a search is, the sooner a split repays its cost.
  thread_local std::size_t visits = 0;
  visits += Shortlist::cost(whole.count, bvh_.depth - whole.level);
  if (visits < visits_a_split) return;
  visits = 0;
  if (!has_room_to(used_ + most_words_a_split)) return;

  std::array<Shortlist, 8> octants;
  kernels_.shortlist_octants(bvh_, cube_of(address, depth), whole, octants.data());
  const bool is_last =
      depth + 1 == View::octree_bits || (whole.level == bvh_.depth && gains_little(whole, octants));
  for (Shortlist& list : octants) {
    list.is_final = is_last || (list.level == bvh_.depth && list.count <= 2) ? 1 : 0;
  }
  // If another thread came first, its lists are the same, and these few words are lost.
  if (const std::uint32_t branch = add_branch(octants)) {
    std::atomic_ref(words_[place]).compare_exchange_strong(entry, 2 * branch + 1);
  }
}

}  // namespace headrace::accel
