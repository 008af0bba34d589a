#include "mesh/welder.hpp"

#include <algorithm>
#include <bit>

#include "mesh/arrays.hpp"
#include "mesh/growth.hpp"

namespace headrace::mesh {
namespace {

std::uint32_t hash_of(const Point& point) {
  // The seed is an address that differs between runs, so that no file can be made to collide. The
  // numbers that points get do not depend on it.
  static const char seed = 0;
  std::uint64_t hash = reinterpret_cast<std::uintptr_t>(&seed);
  for (const double x : point) {
    hash ^= std::bit_cast<std::uint64_t>(x + 0.0);
    hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
  }
  return static_cast<std::uint32_t>((hash ^ hash >> 32) * 0xD6E8FEB86659FD93 >> 32);
}

}  // namespace

void Welder::reserve(std::size_t points) {
  reserve_large(points_, points);
  make_room(points);
}

void Welder::make_room(std::size_t points) {
  if (points + points / 2 < slots_.size()) return;
  Buffer<Slot> larger(std::bit_ceil(points + points / 2 + 16));
  std::fill(larger.begin(), larger.end(), Slot{0, no_index});
  shift_ = 32 - std::countr_zero(larger.size());
  for (const Slot slot : slots_) {
    if (slot.number == no_index) continue;
    std::size_t i = slot.hash >> shift_;
    while (larger[i].number != no_index) i = (i + 1) & (larger.size() - 1);
    larger[i] = slot;
  }
  slots_ = std::move(larger);
}

inline Index Welder::find_or_insert(const Point& point, std::uint32_t hash) {
  for (std::size_t i = hash >> shift_;; i = (i + 1) & (slots_.size() - 1)) {
    Slot& slot = slots_[i];
    if (slot.number == no_index) {
      slot = {hash, static_cast<Index>(points_.size())};
      append(points_, point);
      return slot.number;
    }
    if (slot.hash == hash && points_[slot.number] == point) return slot.number;
  }
}

void Welder::add(std::span<const Point> points, Index* numbers) {
  constexpr std::size_t ahead = 48;
  make_room(points_.size() + points.size());
  for (std::size_t i = 0; i < points.size() + ahead; ++i) {
    if (i < points.size()) {
      numbers[i] = hash_of(points[i]);
      __builtin_prefetch(&slots_[numbers[i] >> shift_]);
    }
    if (i >= ahead) numbers[i - ahead] = find_or_insert(points[i - ahead], numbers[i - ahead]);
  }
}

void weld_equal_vertices(MeshArrays& mesh) {
  constexpr std::size_t batch = 4096;
  const std::span<const Point> given = mesh.vertices;
  Buffer<Index> numbers(given.size());
  Welder welder;
  welder.reserve(std::min(given.size(), mesh.faces.size()) + batch);
  for (std::size_t i = 0; i < given.size(); i += batch) {
    tick("welding", i, given.size());
    welder.add(given.subspan(i, std::min(batch, given.size() - i)), &numbers[i]);
  }
  std::vector<Point> distinct = std::move(welder).take();
  if (distinct.size() == given.size()) return;
  mesh.vertices = std::move(distinct);
  renumber_vertices(mesh, numbers);
}

}  // namespace headrace::mesh
