#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/atomic_file.hpp"

struct zip;
struct zip_file;

// Zip archives, through libzip.

namespace headrace::io {

/// A file in an archive: `head`, then `body`.
struct ZipMember {
  std::string name;
  std::string head;
  std::string_view body;
};

/// Writes an uncompressed archive with fixed dates.
void write_zip(const std::vector<ZipMember>& members, AtomicFile& file);

/// Reads one member at a time. Throws FileError, and InvalidInput for an archive that is damaged.
class ZipReader {
 public:
  struct Entry {
    std::string name;
    std::uint64_t size;
    std::uint32_t crc;
    bool is_compressed;
  };

  /// Whether local headers are compared with the central directory, at one read for each member.
  enum class Headers : std::uint8_t { checked, trusted };

  explicit ZipReader(std::filesystem::path path, Headers headers = Headers::checked);

  const std::vector<Entry>& entries() const { return entries_; }

  /// Goes to the start of this member.
  void open(std::size_t entry);
  /// Fills all of `bytes` from the open member.
  void read(std::span<char> bytes);
  /// Reads and drops `bytes` bytes of the open member, which still count towards its CRC.
  void discard(std::uint64_t bytes);
  /// Moves ahead in the open member, whose CRC then cannot be checked.
  void skip(std::uint64_t bytes);
  /// Requires that the open member has been read to its end, and that its CRC holds.
  void finish();

  [[noreturn]] void fail_damaged(std::string_view cause) const;

 private:
  [[noreturn]] void fail_reading() const;

  std::filesystem::path path_;
  std::shared_ptr<zip> archive_;
  std::vector<Entry> entries_;
  std::shared_ptr<zip_file> member_;
  std::size_t open_entry_ = 0;
};

/// Whether all members can be read, and their CRCs hold. Throws FileError.
bool is_intact_zip(const std::filesystem::path& path);

}  // namespace headrace::io
