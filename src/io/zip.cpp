// Section numbers are those of PKWARE's APPNOTE.TXT.

#include "io/zip.hpp"

#include <zlib.h>

#include "base/parallel.hpp"
#include "headrace/runtime.hpp"
#include "io/writer.hpp"

namespace headrace::io {
namespace {

constexpr std::uint64_t in_zip64_record = ~std::uint64_t{0};
constexpr std::uint64_t plain_version = 20;
constexpr std::uint64_t zip64_version = 45;
constexpr std::uint64_t made_on_unix = 3 << 8;
constexpr std::uint64_t utf8_name_flag = 1 << 11;
constexpr std::uint64_t first_of_january_1980 = 1 << 5 | 1;
constexpr std::uint64_t readable_file = std::uint64_t{0100644} << 16;

/// Little-endian fields, each cut to its width.
struct Record {
  std::string bytes;

  Record& u16(std::uint64_t value) {
    return append(std::string{static_cast<char>(value), static_cast<char>(value >> 8)});
  }
  Record& u32(std::uint64_t value) { return u16(value).u16(value >> 16); }
  Record& u64(std::uint64_t value) { return u32(value).u32(value >> 32); }
  Record& append(std::string_view text) {
    bytes += text;
    return *this;
  }
};

uLong crc_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

uLong crc_of(const ZipMember& member) {
  constexpr std::size_t grain = std::size_t{1} << 20;
  const auto piece = [&](std::size_t i) { return member.body.substr(i * grain, grain); };
  std::vector<uLong> pieces((member.body.size() + grain - 1) / grain);
  const Watcher unwatched({});  // Progress is that of the bytes written.
  parallel_for("writing", pieces.size(), [&](std::size_t i) { pieces[i] = crc_of(piece(i)); });
  uLong crc = crc_of(member.head);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    crc = crc32_combine(crc, pieces[i], static_cast<z_off_t>(piece(i).size()));
  }
  return crc;
}

/// 4.3.14 to 4.3.16.
std::string end_records(std::uint64_t members, std::uint64_t size, std::uint64_t offset,
                        bool zip64) {
  Record end;
  if (zip64) {
    end.u32(0x06064b50).u64(44).u16(made_on_unix | zip64_version).u16(zip64_version).u32(0).u32(0);
    end.u64(members).u64(members).u64(size).u64(offset);
    end.u32(0x07064b50).u32(0).u64(offset + size).u32(1);
    members = size = offset = in_zip64_record;
  }
  return end.u32(0x06054b50).u32(0).u16(members).u16(members).u32(size).u32(offset).u16(0).bytes;
}

}  // namespace

void write_zip(const std::vector<ZipMember>& members, AtomicFile& file, std::uint64_t zip64_from) {
  std::size_t total = 0;
  for (const ZipMember& member : members) total += member.body.size();
  Writer writer(file, total);

  Record directory;
  std::uint64_t offset = 0;
  for (const ZipMember& member : members) {
    const std::uint64_t size = member.head.size() + member.body.size();
    const bool zip64 = size >= zip64_from || offset >= zip64_from;
    const std::uint64_t version = zip64 ? zip64_version : plain_version;
    const std::uint64_t short_size = zip64 ? in_zip64_record : size;

    Record common;  // To the local header, 4.3.7, and the central one, 4.3.12.
    common.u16(version).u16(utf8_name_flag).u16(0).u16(0).u16(first_of_january_1980);
    common.u32(crc_of(member)).u32(short_size).u32(short_size).u16(member.name.size());

    Record local;
    local.u32(0x04034b50).append(common.bytes).u16(zip64 ? 20 : 0).append(member.name);
    directory.u32(0x02014b50).u16(made_on_unix | version).append(common.bytes).u16(zip64 ? 28 : 0);
    directory.u16(0).u16(0).u16(0).u32(readable_file).u32(zip64 ? in_zip64_record : offset);
    directory.append(member.name);
    if (zip64) {  // 4.5.3.
      local.u16(1).u16(16).u64(size).u64(size);
      directory.u16(1).u16(24).u64(size).u64(size).u64(offset);
    }

    file.write(local.append(member.head).bytes);
    writer.write(member.body);
    offset += local.bytes.size() + member.body.size();
  }
  const bool zip64 = offset >= zip64_from || members.size() >= 0xffff;
  file.write(directory.bytes + end_records(members.size(), directory.bytes.size(), offset, zip64));
}

}  // namespace headrace::io
