#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "cells/scalar.hpp"

namespace headrace::cells {

/// The bytes of an array, of which any stretch can be decoded alone, from any thread. So an array
/// is never in memory whole unless it has to be.
class Bytes {
 public:
  explicit Bytes(std::uint64_t size) : size_(size) {}
  virtual ~Bytes() = default;
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;

  std::uint64_t size() const { return size_; }
  /// The stretch must be within the size. Throws InvalidInput if the file is damaged there.
  virtual void read(std::uint64_t offset, std::span<char> out) const = 0;
  /// Null unless the bytes lie in memory as they are. They need not be aligned.
  virtual const char* data() const { return nullptr; }

 private:
  std::uint64_t size_;
};

/// Bytes that need no decoding. `owner` keeps them.
std::shared_ptr<const Bytes> plain_bytes(std::string_view bytes, std::shared_ptr<const void> owner);

/// A list of numbers that are decoded when they are read. It may be joined from stretches of
/// several arrays. It is cheap to copy.
class Values {
 public:
  Values() = default;
  Values(std::shared_ptr<const Bytes> bytes, Scalar type, std::endian order = std::endian::native);
  /// Shares the field's data.
  explicit Values(const Field& field);

  template <class T>
  static Values of(std::vector<T> numbers, Scalar type) {
    const auto owner = std::make_shared<const std::vector<T>>(std::move(numbers));
    const auto* const start = reinterpret_cast<const char*>(owner->data());
    return {plain_bytes({start, owner->size() * sizeof(T)}, owner), type};
  }

  static Values zeros(std::uint64_t count) {
    return of(std::vector<std::uint8_t>(count), Scalar::u8);
  }

  Scalar type() const { return type_; }
  std::uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  /// Makes a list of integers int64.
  void widen() { type_ = Scalar::i64; }
  /// Appends `count` numbers of `other`, from `first` on. Different types give int64 or float64.
  void append(const Values& other, std::uint64_t first, std::uint64_t count);

  /// Converts `count` numbers, from `first` on, to `type`. That is the list's own type, or one of
  /// int32, int64, float32 and float64. A real number becomes an integer as by `whole`.
  void read(std::uint64_t first, std::size_t count, Scalar type, void* out) const;
  void read(std::uint64_t first, std::span<std::int64_t> out) const {
    read(first, out.size(), Scalar::i64, out.data());
  }
  std::int64_t integer_at(std::uint64_t index) const;

  /// All the numbers as `type`, in new memory.
  std::shared_ptr<void> copy(Scalar type) const;
  /// The same list, in memory of its own.
  Values loaded() const;
  /// Null unless the numbers lie in one piece in this machine's byte order, aligned or not.
  const char* data() const;

 private:
  struct Stretch {
    std::shared_ptr<const Bytes> bytes;
    Scalar type;
    std::endian order;
    /// Where it starts in `bytes`, counted in numbers, and where it starts in the list.
    std::uint64_t first, position;

    void read(std::uint64_t skipped, std::size_t count, Scalar to, char* out) const;
  };

  /// Calls `visit(stretch, skipped, count)` for each stretch's share of a range.
  template <class Visit>
  void for_each_stretch(std::uint64_t first, std::uint64_t count, const Visit& visit) const;

  std::vector<Stretch> stretches_;
  Scalar type_ = Scalar::f32;
  std::uint64_t size_ = 0;
};

}  // namespace headrace::cells
