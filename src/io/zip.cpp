#include "io/zip.hpp"

#include <algorithm>
#include <cerrno>
#include <exception>
#include <tuple>

#include <zip.h>

#include "base/fail.hpp"
#include "base/progress.hpp"

namespace headrace::io {
namespace {

constexpr zip_uint16_t first_of_january_1980 = 1 << 5 | 1;
constexpr zip_uint32_t readable_file = zip_uint32_t{0100644} << 16;
constexpr std::size_t buffer_bytes = std::size_t{1} << 20;

struct ZipError : zip_error_t {
  ZipError() : zip_error_t{} { zip_error_init(this); }
  ~ZipError() { zip_error_fini(this); }
  ZipError(const ZipError&) = delete;
  ZipError& operator=(const ZipError&) = delete;
};

/// A libzip source that is an archive yet to be written, and sends its bytes to an AtomicFile.
class Sink {
 public:
  Sink(AtomicFile& file, std::size_t expected_bytes) : file_(file), expected_(expected_bytes) {}

  /// An exception cannot pass through libzip, so it is stored for `require` to rethrow.
  static zip_int64_t callback(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    Sink& sink = *static_cast<Sink*>(self);
    try {
      return sink.handle(command, data, size);
    } catch (...) {
      sink.failure_ = std::current_exception();
      zip_error_set(&sink.error_, ZIP_ER_WRITE, EIO);
      return -1;
    }
  }

  void require(bool succeeded, zip_error_t* error) const {
    if (failure_) std::rethrow_exception(failure_);
    if (!succeeded) fail("the zip archive cannot be made: {}", zip_error_strerror(error));
  }

 private:
  zip_int64_t handle(zip_source_cmd_t command, void* data, zip_uint64_t size) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error_, data, size);
      case ZIP_SOURCE_STAT:  // This is how a source says that there is no archive yet.
        zip_error_set(&error_, ZIP_ER_READ, ENOENT);
        return -1;
      case ZIP_SOURCE_WRITE:
        pending_.append(static_cast<const char*>(data), size);
        if (pending_.size() >= buffer_bytes) flush();
        return static_cast<zip_int64_t>(size);
      case ZIP_SOURCE_TELL_WRITE:
        return static_cast<zip_int64_t>(offset_ + pending_.size());
      case ZIP_SOURCE_SEEK_WRITE: {  // A member's header is written again once its CRC is known.
        flush();
        const zip_int64_t to = zip_source_seek_compute_offset(offset_, end_, data, size, &error_);
        if (to < 0) return -1;
        file_.seek(offset_ = to);
        return 0;
      }
      case ZIP_SOURCE_COMMIT_WRITE:
        flush();
        return 0;
      default:
        return 0;
    }
  }

  void flush() {
    file_.write(pending_);
    offset_ += pending_.size();
    end_ = std::max(end_, offset_);
    pending_.clear();
    report_progress("writing",
                    static_cast<double>(end_) / static_cast<double>(std::max(end_, expected_)));
  }

  AtomicFile& file_;
  std::uint64_t expected_;
  std::string pending_;
  std::uint64_t offset_ = 0, end_ = 0;
  ZipError error_;
  std::exception_ptr failure_;
};

bool add_member(zip_t* archive, const ZipMember& member) {
  std::vector<zip_buffer_fragment_t> fragments;
  for (const std::string_view bytes : {std::string_view(member.head), member.body}) {
    // libzip does not write to these bytes.
    auto* data = reinterpret_cast<zip_uint8_t*>(const_cast<char*>(bytes.data()));
    if (!bytes.empty()) fragments.push_back({data, bytes.size()});
  }
  zip_source_t* source = zip_source_buffer_fragment(archive, fragments.data(), fragments.size(), 0);
  const zip_int64_t index = zip_file_add(archive, member.name.c_str(), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) {
    zip_source_free(source);
    return false;
  }
  return zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0 &&
         zip_file_set_dostime(archive, index, 0, first_of_january_1980, 0) == 0 &&
         zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, readable_file) == 0;
}

}  // namespace

void write_zip(const std::vector<ZipMember>& members, AtomicFile& file) {
  std::size_t total = 1;
  for (const ZipMember& member : members) total += member.head.size() + member.body.size();
  Sink sink(file, total);
  ZipError error;
  zip_source_t* source = zip_source_function_create(Sink::callback, &sink, &error);
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open_from_source(source, ZIP_CREATE, &error), zip_discard);
  if (!archive) zip_source_free(source);
  sink.require(archive != nullptr, &error);

  zip_error_t* const cause = zip_get_error(archive.get());
  for (const ZipMember& member : members) sink.require(add_member(archive.get(), member), cause);
  const bool is_closed = zip_close(archive.get()) == 0;
  if (is_closed) std::ignore = archive.release();  // zip_close has freed the archive.
  sink.require(is_closed, cause);
}

ZipReader::ZipReader(std::filesystem::path path, Headers headers) : path_(std::move(path)) {
  const int flags = ZIP_RDONLY | (headers == Headers::checked ? ZIP_CHECKCONS : 0);
  ZipError error;
  zip_source_t* source = zip_source_file_create(path_.c_str(), 0, 0, &error);
  zip_t* archive = source == nullptr ? nullptr : zip_open_from_source(source, flags, &error);
  if (archive == nullptr) {
    zip_source_free(source);
    if (error.zip_err == ZIP_ER_NOENT) throw FileError("read", path_, ENOENT);
    if (error.zip_err == ZIP_ER_OPEN || error.zip_err == ZIP_ER_READ) {
      throw FileError("read", path_, error.sys_err);
    }
    fail_damaged(zip_error_strerror(&error));
  }
  archive_.reset(archive, zip_discard);
  const std::uintmax_t file_size = std::filesystem::file_size(path_);
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive, index, 0, &entry) != 0) fail_damaged(zip_strerror(archive));
    // Memory is allocated for this size before the CRC is known. Deflate packs at most 1,032 to 1.
    if (entry.size / 1032 > file_size) fail_damaged("a size is impossible");
    entries_.push_back({entry.name, entry.size, entry.crc, entry.comp_method != ZIP_CM_STORE});
  }
}

void ZipReader::open(std::size_t entry) {
  member_.reset();
  zip_file_t* member = zip_fopen_index(archive_.get(), entry, 0);
  if (member == nullptr) fail_damaged(zip_strerror(archive_.get()));
  member_.reset(member, zip_fclose);
  open_entry_ = entry;
}

void ZipReader::read(std::span<char> bytes) {
  while (!bytes.empty()) {
    const zip_int64_t count = zip_fread(member_.get(), bytes.data(), bytes.size());
    if (count < 0) fail_reading();
    if (count == 0) fail_damaged("a member is cut short");
    bytes = bytes.subspan(count);
  }
}

void ZipReader::skip(std::uint64_t bytes) {
  if (entries_[open_entry_].is_compressed) {
    discard(bytes);
  } else if (zip_fseek(member_.get(), static_cast<zip_int64_t>(bytes), SEEK_CUR) != 0) {
    fail_reading();
  }
}

void ZipReader::discard(std::uint64_t bytes) {
  std::vector<char> block(std::min<std::uint64_t>(bytes, buffer_bytes));
  for (std::uint64_t done = 0; done < bytes; done += block.size()) {
    read(std::span(block).first(std::min<std::uint64_t>(bytes - done, block.size())));
  }
}

void ZipReader::finish() {
  // libzip compares the CRC when a read finds the end.
  char more = 0;
  const zip_int64_t count = zip_fread(member_.get(), &more, 1);
  if (count < 0) fail_reading();
  if (count > 0) fail_damaged("a member is too long");
}

void ZipReader::fail_reading() const {
  zip_error_t* error = zip_file_get_error(member_.get());
  if (error->zip_err == ZIP_ER_READ) throw FileError("read", path_, error->sys_err);
  fail_damaged(fmt::format("{} in {:?}", zip_error_strerror(error), entries_[open_entry_].name));
}

void ZipReader::fail_damaged(std::string_view cause) const {
  fail("'{}' is damaged, or was not written by headrace ({}); remove it and write it again",
       path_.string(), cause);
}

bool is_intact_zip(const std::filesystem::path& path) {
  try {
    ZipReader archive(path);
    for (std::size_t entry = 0; entry < archive.entries().size(); ++entry) {
      archive.open(entry);
      archive.discard(archive.entries()[entry].size);
      archive.finish();
    }
    return true;
  } catch (const InvalidInput&) {
    return false;
  }
}

}  // namespace headrace::io
