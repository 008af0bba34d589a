#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

// The framing of all serialized formats. They are little-endian: a magic string, a 32-bit version,
// the contents, and the CRC-32 of all preceding bytes. A list follows its 64-bit length.

namespace headrace {

static_assert(std::endian::native == std::endian::little);

struct StoredFormat {
  std::string_view magic;
  std::uint32_t version;
  // For messages: what is stored, the function that stores it, and what to do about damage.
  std::string_view noun, writer, remedy;
};

class StoredWriter {
 public:
  explicit StoredWriter(const StoredFormat& format, std::size_t expected_size = 0);

  template <class T>
  void put(T value) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  /// Writes a list of trivially copyable values, or a list of such lists.
  template <class List>
  void put_list(const List& items) {
    put<std::uint64_t>(items.size());
    if constexpr (std::is_trivially_copyable_v<typename List::value_type>) {
      if (items.empty()) return;
      bytes_.append(reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]);
    } else {
      for (const auto& item : items) put_list(item);
    }
  }

  std::string finish() &&;

 private:
  std::string bytes_;
};

/// Borrows its constructor's arguments. Every member throws InvalidInput for corrupt bytes.
class StoredReader {
 public:
  /// Checks the magic, the version and the checksum.
  StoredReader(const StoredFormat& format, std::string_view bytes);

  template <class T>
  T take() {
    T value{};
    take_bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  template <class List>
  List take_list() {
    using Element = typename List::value_type;
    const auto count = take<std::uint64_t>();
    List items;
    if constexpr (std::is_trivially_copyable_v<Element>) {
      require(count <= rest_.size() / sizeof(Element));
      items.resize(count);
      const std::string_view bytes = take_bytes(count * sizeof(Element));
      if (count > 0) std::memcpy(items.data(), bytes.data(), bytes.size());
    } else {
      for (std::uint64_t i = 0; i < count; ++i) items.push_back(take_list<Element>());
    }
    return items;
  }

  bool take_flag();
  void require(bool is_valid) const;
  bool at_end() const { return rest_.empty(); }
  void require_end() const { require(at_end()); }

 private:
  std::string_view take_bytes(std::size_t count);

  const StoredFormat& format_;
  std::string_view rest_;
};

}  // namespace headrace
