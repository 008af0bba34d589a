#pragma once

#include <cstdint>

#include "base/key.hpp"

namespace headrace::pipeline {

/// What the pipeline derives keys for. Saved loader states rely on these values.
enum class Use : std::uint8_t {
  items = 1,
  order,
  split,
  round,
  part,
  substitutes,
  evaluation,
  draw,
  held_out,
  transform,
};

constexpr Key key_for(Use use, std::uint64_t seed) {
  return Key(seed).child(static_cast<std::uint64_t>(use));
}

}  // namespace headrace::pipeline
