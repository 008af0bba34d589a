#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace headrace {

enum class DType : std::uint8_t { boolean, int32, int64, float32, float64 };

/// Bytes in one element.
std::size_t size_of(DType dtype);
/// NumPy's name for the type.
std::string_view name_of(DType dtype);
/// The inverse of name_of. Throws InvalidInput.
DType parse_dtype(std::string_view name);

template <class T>
constexpr DType dtype_of() {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, bool>) {
    return DType::boolean;
  } else if constexpr (std::is_same_v<Plain, std::int32_t>) {
    return DType::int32;
  } else if constexpr (std::is_same_v<Plain, std::int64_t>) {
    return DType::int64;
  } else if constexpr (std::is_same_v<Plain, float>) {
    return DType::float32;
  } else {
    static_assert(std::is_same_v<Plain, double>, "no DType holds this type");
    return DType::float64;
  }
}

class Gpu;

/// A dense row-major array. Copies share their elements, which live as long as any copy does.
class Array {
 public:
  using Extents = std::vector<std::int64_t>;

  /// No elements, with shape (0).
  Array() = default;
  /// Uninitialised elements, aligned to 64 bytes.
  Array(DType dtype, Extents shape);
  /// Elements that are kept elsewhere. `data` owns them or, with an empty deleter, borrows them.
  Array(DType dtype, Extents shape, std::shared_ptr<void> data, Gpu* gpu = nullptr);

  /// A copy of `values`, whose number must fit `shape`.
  template <class T>
  static Array copy_of(std::span<const T> values, Extents shape) {
    return copy_of(dtype_of<T>(), std::as_bytes(values), std::move(shape));
  }

  DType dtype() const { return dtype_; }
  const Extents& shape() const { return shape_; }
  std::size_t size() const { return size_; }
  std::size_t size_bytes() const { return size_ * size_of(dtype_); }
  /// Throws InvalidInput if the elements are on a GPU.
  void* data() const {
    if (gpu_ != nullptr) fail_on_gpu();
    return data_.get();
  }
  /// The elements' address, whether on the host or on a GPU. There any stream may then use them, so
  /// the memory is reused only after a wait for the whole GPU.
  void* address() const;
  /// The same, to hand to another library. The host's stand-in for a GPU then lets it be read.
  void* exported_address() const;
  /// The same for work on these CUDA streams alone, which needs no such wait. They must last as
  /// long as the array.
  void* exported_address(std::span<const std::uintptr_t> streams) const;
  /// What keeps the elements.
  const std::shared_ptr<void>& owner() const { return data_; }

  /// Null unless the elements are on a GPU, as the CUDA back end's results are.
  Gpu* gpu() const { return gpu_; }
  /// CUDA's number for that GPU, or -1 if the elements are on the host.
  int gpu_number() const;
  /// A copy on the host, or this array itself if it is on the host already.
  Array to_host() const;

  /// All elements. Throws InvalidInput unless T is their type and they are on the host.
  template <class T>
  std::span<T> values() const {
    require(dtype_of<T>());
    return {static_cast<T*>(data()), size_};
  }

  /// A deep copy, on the host or on the same GPU.
  Array copy() const;
  /// A view of the same elements with another shape.
  Array reshaped(Extents shape) const;
  /// The elements converted as by static_cast; this array itself if it has that type.
  Array as(DType dtype) const;

 private:
  static Array copy_of(DType dtype, std::span<const std::byte> bytes, Extents shape);
  [[noreturn]] static void fail_on_gpu();
  void require(DType dtype) const;

  DType dtype_ = DType::float64;
  Extents shape_{0};
  std::size_t size_ = 0;
  std::shared_ptr<void> data_;
  Gpu* gpu_ = nullptr;
};

}  // namespace headrace
