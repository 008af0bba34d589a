#include "cells/values.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "base/memory.hpp"
#include "base/parallel.hpp"

namespace headrace::cells {
namespace {

class PlainBytes final : public Bytes {
 public:
  PlainBytes(std::string_view bytes, std::shared_ptr<const void> owner)
      : Bytes(bytes.size()), start_(bytes.data()), owner_(std::move(owner)) {}

  void read(std::uint64_t offset, std::span<char> out) const override {
    std::copy_n(start_ + offset, out.size(), out.data());
  }
  const char* data() const override { return start_; }

 private:
  const char* start_;
  std::shared_ptr<const void> owner_;
};

template <class To>
void convert(Scalar type, const char* from, std::size_t count, char* out) {
  auto* const to = reinterpret_cast<To*>(out);
  visit_scalar(type, [&]<class From>(From) {
    for (std::size_t i = 0; i < count; ++i) {
      From value;
      std::memcpy(&value, from + i * sizeof value, sizeof value);
      if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
        to[i] = static_cast<To>(whole(value));
      } else {
        to[i] = static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number.
      }
    }
  });
}

void swap_bytes(Scalar type, char* bytes, std::size_t count) {
  visit_scalar(type, [&]<class T>(T) {
    for (std::size_t i = 0; i < count; ++i, bytes += sizeof(T))
      std::reverse(bytes, bytes + sizeof(T));
  });
}

}  // namespace

std::shared_ptr<const Bytes> plain_bytes(std::string_view bytes,
                                         std::shared_ptr<const void> owner) {
  return std::make_shared<PlainBytes>(bytes, std::move(owner));
}

Values::Values(std::shared_ptr<const Bytes> bytes, Scalar type, std::endian order)
    : type_(type), size_(bytes->size() / size_of(type)) {
  if (size_ > 0) stretches_.push_back({std::move(bytes), type, order, 0, 0});
}

Values::Values(const Field& field) : Values(plain_bytes(field.bytes(), field.data), field.type) {}

template <class Visit>
void Values::for_each_stretch(std::uint64_t first, std::uint64_t count, const Visit& visit) const {
  auto next = std::ranges::upper_bound(stretches_, first, {}, &Stretch::position);
  while (count > 0) {
    const Stretch& stretch = next[-1];
    const std::uint64_t end = next == stretches_.end() ? size_ : (next++)->position;
    const std::uint64_t share = std::min(count, end - first);
    visit(stretch, first - stretch.position, share);
    first += share;
    count -= share;
  }
}

void Values::append(const Values& other, std::uint64_t first, std::uint64_t count) {
  if (empty()) type_ = other.type_;
  if (count > 0 && type_ != other.type_) {
    type_ = is_real(type_) || is_real(other.type_) ? Scalar::f64 : Scalar::i64;
  }
  other.for_each_stretch(first, count,
                         [&](Stretch stretch, std::uint64_t skipped, std::uint64_t share) {
                           stretch.first += skipped;
                           stretch.position = std::exchange(size_, size_ + share);
                           stretches_.push_back(std::move(stretch));
                         });
}

void Values::Stretch::read(std::uint64_t skipped, std::size_t count, Scalar to, char* out) const {
  const std::uint64_t offset = (first + skipped) * size_of(type);
  const auto decode = [&](char* target) {
    bytes->read(offset, {target, count * size_of(type)});
    if (order != std::endian::native) swap_bytes(type, target, count);
    return target;
  };
  if (to == type) {
    decode(out);
    return;
  }
  const bool is_ready = bytes->data() != nullptr && order == std::endian::native;
  Buffer<char> scratch(is_ready ? 0 : count * size_of(type));
  const char* const from = is_ready ? bytes->data() + offset : decode(scratch.data());
  if (to == Scalar::i32) convert<std::int32_t>(type, from, count, out);
  if (to == Scalar::i64) convert<std::int64_t>(type, from, count, out);
  if (to == Scalar::f32) convert<float>(type, from, count, out);
  if (to == Scalar::f64) convert<double>(type, from, count, out);
}

void Values::read(std::uint64_t first, std::size_t count, Scalar type, void* out) const {
  auto* to = static_cast<char*>(out);
  for_each_stretch(first, count,
                   [&](const Stretch& stretch, std::uint64_t skipped, std::uint64_t share) {
                     stretch.read(skipped, share, type, to);
                     to += share * size_of(type);
                   });
}

std::int64_t Values::integer_at(std::uint64_t index) const {
  std::int64_t value = 0;
  read(index, {&value, 1});
  return value;
}

std::shared_ptr<void> Values::copy(Scalar type) const {
  require_room(static_cast<double>(size_ * size_of(type)));
  std::shared_ptr<void> memory = allocate(size_ * size_of(type));
  parallel_ranges("reading", size_, 1 << 17, [&](std::size_t begin, std::size_t end) {
    read(begin, end - begin, type, static_cast<char*>(memory.get()) + begin * size_of(type));
  });
  return memory;
}

Values Values::loaded() const {
  return Values(Field{"", type_, static_cast<std::int64_t>(size_), 1, copy(type_)});
}

const char* Values::data() const {
  if (stretches_.size() != 1) return nullptr;
  const Stretch& only = stretches_[0];
  if (only.bytes->data() == nullptr || only.type != type_ || only.order != std::endian::native)
    return nullptr;
  return only.bytes->data() + only.first * size_of(type_);
}

}  // namespace headrace::cells
