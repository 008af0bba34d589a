#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace headrace {

/// Uninitialised bytes, aligned to 64. Page faults cost more than sampling into the pages, so large
/// blocks use huge pages, and a bounded number of freed blocks are cached for reuse.
std::shared_ptr<void> allocate(std::size_t bytes);

/// Throws TooLarge if a result of this size would not fit in the memory that is left. Linux grants
/// more than it has, and kills the process once the pages are written.
void require_room(double bytes);

/// A fixed number of uninitialised elements from `allocate`.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : memory_(allocate(size * sizeof(T))), size_(size) {}
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(Buffer&&) noexcept = default;
  ~Buffer() = default;

  std::size_t size() const { return size_; }
  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

template <class T>
std::size_t bytes_of(const Buffer<T>& buffer) {
  return buffer.size() * sizeof(T);
}

template <class T>
std::size_t bytes_of(const std::vector<T>& vector) {
  return vector.capacity() * sizeof(T);
}

}  // namespace headrace
