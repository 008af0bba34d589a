#include "headrace/array.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/gpu.hpp"
#include "base/memory.hpp"
#include "base/visit_dtype.hpp"

namespace headrace {
namespace {

constexpr std::array<std::string_view, 5> dtype_names{"bool", "int32", "int64", "float32",
                                                      "float64"};

std::size_t count_elements(const Array::Extents& shape) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max() / sizeof(double);
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(count, extent, &count) || count > most) {
      fail("an array cannot have the shape ({})", fmt::join(shape, ", "));
    }
  }
  return static_cast<std::size_t>(count);
}

}  // namespace

std::size_t size_of(DType dtype) {
  return visit_dtype(dtype, [](auto zero) { return sizeof zero; });
}

std::string_view name_of(DType dtype) { return dtype_names.at(static_cast<std::size_t>(dtype)); }

DType parse_dtype(std::string_view name) {
  const auto* found = std::find(dtype_names.begin(), dtype_names.end(), name);
  if (found == dtype_names.end()) {
    fail("dtype '{}' is not one of {}", name, fmt::join(dtype_names, ", "));
  }
  return static_cast<DType>(found - dtype_names.begin());
}

Array::Array(DType dtype, Extents shape) : Array(dtype, std::move(shape), nullptr) {
  require_room(static_cast<double>(size_bytes()));
  data_ = allocate(size_bytes());
}

Array::Array(DType dtype, Extents shape, std::shared_ptr<void> data, Gpu* gpu)
    : dtype_(dtype),
      shape_(std::move(shape)),
      size_(count_elements(shape_)),
      data_(std::move(data)),
      gpu_(gpu) {}

Array array_on(Gpu* gpu, DType dtype, Array::Extents shape) {
  if (gpu == nullptr) return {dtype, std::move(shape)};
  std::shared_ptr<void> data = gpu->allocate(count_elements(shape) * size_of(dtype));
  return {dtype, std::move(shape), std::move(data), gpu};
}

Array placed_on(Gpu* gpu, const Array& array) {
  if (array.gpu() == gpu) return array;
  Array copy = array_on(gpu, array.dtype(), array.shape());
  copy_elements(array, copy, 0);
  return copy;
}

void copy_elements(const Array& from, const Array& to, std::size_t first) {
  auto* const target = static_cast<std::byte*>(to.owner().get()) + first * size_of(to.dtype());
  if (Gpu* const gpu = from.gpu() != nullptr ? from.gpu() : to.gpu()) {
    gpu->copy(target, from.owner().get(), from.size_bytes());
  } else {
    std::copy_n(static_cast<const std::byte*>(from.data()), from.size_bytes(), target);
  }
}

void* Array::address() const {
  if (gpu_ != nullptr) gpu_->lend(data_, std::nullopt);
  return data_.get();
}

void* Array::exported_address() const {
  if (gpu_ != nullptr) gpu_->expose(data_.get());
  return address();
}

void* Array::exported_address(std::span<const std::uintptr_t> streams) const {
  if (gpu_ == nullptr) return data_.get();
  gpu_->expose(data_.get());
  gpu_->lend(data_, streams);
  return data_.get();
}

int Array::gpu_number() const { return gpu_ == nullptr ? -1 : gpu_->number(); }

Array Array::to_host() const {
  if (gpu_ == nullptr) return *this;
  Array copy(dtype_, shape_);
  gpu_->wait_for_users(data_);
  copy_elements(*this, copy, 0);
  return copy;
}

Array Array::copy_of(DType dtype, std::span<const std::byte> bytes, Extents shape) {
  Array copy(dtype, {static_cast<std::int64_t>(bytes.size() / size_of(dtype))});
  std::copy(bytes.begin(), bytes.end(), static_cast<std::byte*>(copy.data()));
  return copy.reshaped(std::move(shape));
}

Array Array::copy() const {
  Array result = array_on(gpu_, dtype_, shape_);
  if (gpu_ != nullptr) gpu_->wait_for_users(data_);
  copy_elements(*this, result, 0);
  return result;
}

Array Array::reshaped(Extents shape) const {
  Array result(dtype_, std::move(shape), data_, gpu_);
  if (result.size_ != size_) {
    fail("{} elements do not fit the shape ({})", size_, fmt::join(result.shape_, ", "));
  }
  return result;
}

Array Array::as(DType dtype) const {
  if (dtype == dtype_) return *this;
  Array result(dtype, shape_);
  visit_dtype(dtype_, [&]<class From>(From) {
    visit_dtype(dtype, [&]<class To>(To) {
      const std::span<From> source = values<From>();
      std::transform(source.begin(), source.end(), result.values<To>().begin(),
                     [](From value) { return static_cast<To>(value); });
    });
  });
  return result;
}

void Array::fail_on_gpu() {
  fail("the array is on a GPU, and is needed on the host; copy it there");
}

void Array::require(DType dtype) const {
  if (dtype != dtype_) fail("the array holds {}, not {}", name_of(dtype_), name_of(dtype));
}

}  // namespace headrace
