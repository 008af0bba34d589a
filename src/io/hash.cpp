#include "io/hash.hpp"

#include <fstream>
#include <vector>

#include <fmt/format.h>
#include <xxhash.h>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "headrace/io.hpp"

namespace headrace {

std::uint64_t io::hash_bytes(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::optional<std::string> hash_file(const std::filesystem::path& path) {
  std::error_code unreadable;
  const std::uintmax_t size = std::filesystem::file_size(path, unreadable);
  if (unreadable) return std::nullopt;  // A pipe too, since hashing would consume it.
  std::ifstream file(path, std::ios::binary);
  std::vector<char> block(std::size_t{1} << 18);
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  for (double done = 0; file; done += static_cast<double>(file.gcount())) {
    report_progress("hashing", done / static_cast<double>(size + 1));
    file.read(block.data(), std::ssize(block));
    XXH3_128bits_update(&state, block.data(), file.gcount());
  }
  if (file.bad() || !file.eof()) return std::nullopt;
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::map<std::filesystem::path, std::optional<std::string>> io::hash_files(
    std::span<const std::filesystem::path> paths) {
  std::map<std::filesystem::path, std::optional<std::string>> hashes;
  std::vector<decltype(hashes)::iterator> distinct;
  for (const std::filesystem::path& path : paths) {
    if (const auto [entry, is_new] = hashes.try_emplace(path); is_new) distinct.push_back(entry);
  }
  parallel_for("hashing", distinct.size(),
               [&](std::size_t i) { distinct[i]->second = hash_file(distinct[i]->first); });
  return hashes;
}

}  // namespace headrace
