#pragma once

#include <cstdint>

#include "math/portable.hpp"

namespace headrace::kernel {

template <class Word>
struct Words4 {
  Word word[4];
};

/// Philox4x32-10 (Salmon et al. 2011): four random words for each counter and key.
template <class Word>
HEADRACE_KERNEL Words4<Word> philox(Words4<Word> counter, std::uint64_t key) {
  auto key_low = static_cast<std::uint32_t>(key);
  auto key_high = static_cast<std::uint32_t>(key >> 32);
  for (int round = 0; round < 10; ++round) {
    Word high0;
    Word low0;
    Word high1;
    Word low1;
    mul_wide(counter.word[0], 0xD2511F53U, high0, low0);
    mul_wide(counter.word[2], 0xCD9E8D57U, high1, low1);
    counter = {{high1 ^ counter.word[1] ^ Word(key_low), low1,
                high0 ^ counter.word[3] ^ Word(key_high), low0}};
    key_low += 0x9E3779B9U;
    key_high += 0xBB67AE85U;
  }
  return counter;
}

/// Columns 4 * `group` and on of a random stream, for the candidate `lane` places after `index`.
/// Adding `lane` must not carry past 32 bits.
template <class Word>
HEADRACE_KERNEL Words4<Word> random_words(std::uint64_t key, std::uint32_t group,
                                          std::uint64_t index, Word lane) {
  return philox<Word>({{Word(index) + lane, Word(index >> 32), Word(group), Word(0)}}, key);
}

}  // namespace headrace::kernel
