#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "base/key.hpp"
#include "headrace/batch.hpp"

namespace headrace::pipeline {

/// Hashes a series of numbers, texts and batches. Saved loader states hold the hash, so neither the
/// algorithm nor a source's inputs to it may change. Hash a new option only if it is not default.
class Fingerprint {
 public:
  template <class... Values>
  explicit Fingerprint(const Values&... values) {
    (add(values), ...);
  }

  template <class Whole>
    requires std::is_integral_v<Whole> || std::is_enum_v<Whole>
  void add(Whole value) {
    key_ = key_.child(static_cast<std::uint64_t>(value));
  }

  void add(double value) { add(std::bit_cast<std::uint64_t>(value)); }

  void add(std::string_view bytes) {
    add(bytes.size());
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
      add(word);
    }
  }

  void add(const Batch& batch) {
    for (const auto& [name, array] : batch) {
      add(name);
      add(name_of(array.dtype()));
      add_each(array.shape());
      add(std::string_view(static_cast<const char*>(array.data()), array.size_bytes()));
    }
  }

  template <class List>
  void add_each(const List& values) {
    add(values.size());
    for (const auto& value : values) add(value);
  }

  std::uint64_t bits() const { return key_.bits(); }

 private:
  Key key_{0};
};

}  // namespace headrace::pipeline
