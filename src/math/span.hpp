#pragma once

#include <cstddef>

#include "math/portable.hpp"

namespace headrace::math {

/// A borrowed array. Unlike std::span, a GPU's threads can use it.
template <class T>
struct Span {
  HEADRACE_KERNEL const T& operator[](std::size_t i) const { return data[i]; }
  HEADRACE_KERNEL bool empty() const { return size == 0; }
  HEADRACE_KERNEL const T* begin() const { return data; }
  HEADRACE_KERNEL const T* end() const { return data + size; }

  const T* data = nullptr;
  std::size_t size = 0;
};

template <class Range>
auto span_of(const Range& elements) {
  return Span<std::remove_cvref_t<decltype(*elements.data())>>{elements.data(), elements.size()};
}

}  // namespace headrace::math
