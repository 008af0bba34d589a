#include "readers/vtk/encoded_bytes.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/brief_lock.hpp"
#include "base/memory.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "readers/words.hpp"

namespace headrace::readers::vtk {
namespace {

using cells::Bytes;

class TextBytes final : public Bytes {
 public:
  TextBytes(std::string_view text, std::vector<const char*> marks, std::uint64_t count, Scalar type,
            Place place)
      : Bytes(count * size_of(type)),
        text_(text),
        marks_(std::move(marks)),
        type_(type),
        place_(std::move(place)) {}

  void read(std::uint64_t offset, std::span<char> out) const override {
    if (out.empty()) return;
    const std::uint64_t first = offset / size_of(type_);
    Words words(text_.substr(marks_[first / words_between_marks] - text_.data()));
    for (std::size_t i = 0; i < first % words_between_marks; ++i) words.next();
    cells::visit_scalar(type_, [&]<class T>(T) {
      for (std::size_t at = 0; at < out.size(); at += sizeof(T)) {
        const T value = take<T>(words);
        std::memcpy(&out[at], &value, sizeof value);
      }
    });
  }

 private:
  template <class T>
  T take(Words& words) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (double value = 0; words.take_number(value)) return static_cast<T>(value);
      refuse(words.next());
    } else {
      // A double would round the largest integers.
      const std::string_view word = words.next();
      T value{};
      const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
      if (error == std::errc() && stop == word.data() + word.size()) return value;
      const std::optional<std::int64_t> spelled = parse_integer(word);
      // Whether a char is signed depends on the machine that wrote it.
      const bool is_char = sizeof(T) == 1 && std::is_signed_v<T> &&
                           std::in_range<std::uint8_t>(spelled.value_or(-1));
      if (!spelled || !(std::in_range<T>(*spelled) || is_char)) refuse(word);
      return static_cast<T>(*spelled);
    }
  }

  [[noreturn]] void refuse(std::string_view word) const {
    Place place = place_;
    const std::string_view file = place.document->bytes;
    if (std::less_equal()(file.data(), word.data()) &&
        std::less()(word.data(), file.data() + file.size()))
      place.at = word.data();
    place.fail("expected a number of type {} but found {}", name_of(type_), excerpt(word));
  }

  std::string_view text_;
  std::vector<const char*> marks_;
  Scalar type_;
  Place place_;
};

class Base64Bytes final : public Bytes {
 public:
  Base64Bytes(std::string_view text, std::uint64_t size, Place place)
      : Bytes(size), text_(text), place_(std::move(place)) {
    constexpr std::size_t step = 3 << 12;
    std::string decoded;
    for (std::uint64_t done = 0; done < size;) {
      report_progress("reading", static_cast<double>(done) / static_cast<double>(size));
      const std::size_t wanted = std::min<std::uint64_t>(step, size - done);
      const bool is_plain = wanted == step && has_only_digits(text, step / 3 * 4);
      if (!is_plain || marks_.empty() || !marks_.back().is_plain)
        marks_.push_back({done, text_.size() - text.size(), is_plain});
      if (is_plain) {
        text.remove_prefix(step / 3 * 4);
        done += step;
        continue;
      }
      decoded.clear();
      decode_base64(text, decoded, wanted);
      if (decoded.size() < wanted)
        place_.fail("the data is cut short or damaged; copy the file again");
      done += decoded.size();
    }
  }

  void read(std::uint64_t offset, std::span<char> out) const override {
    auto next = std::ranges::upper_bound(marks_, offset, {}, &Mark::offset);
    std::string decoded;
    while (!out.empty()) {
      const Mark& mark = next[-1];
      const std::uint64_t end = next == marks_.end() ? size() : next->offset;
      std::size_t count = std::min<std::uint64_t>(out.size(), end - offset);
      std::uint64_t skipped = offset - mark.offset;
      std::string_view text = text_.substr(mark.in_text);
      if (mark.is_plain) {
        text.remove_prefix(skipped / 3 * 4);
        skipped %= 3;
      }
      if (mark.is_plain && skipped == 0 && count >= 3) {
        count -= count % 3;
        if (!decode_base64_groups(text.substr(0, count / 3 * 4), out.data())) refuse();
      } else {
        if (mark.is_plain) count = std::min(count, 3 - skipped);
        decoded.clear();
        decode_base64(text, decoded, skipped + count);
        if (decoded.size() < skipped + count) refuse();
        decoded.copy(out.data(), count, skipped);
      }
      out = out.subspan(count);
      offset += count;
      if (offset == end && !out.empty()) ++next;
    }
  }

 private:
  /// Where a stretch starts. A plain one has no spaces or padding, so any byte's digits can be
  /// found.
  struct Mark {
    std::uint64_t offset;
    std::size_t in_text;
    bool is_plain;
  };

  /// Other foreign characters are found when the digits are decoded.
  static bool has_only_digits(std::string_view text, std::size_t count) {
    if (text.size() < count) return false;
    unsigned char found = 0;
    for (std::size_t i = 0; i < count; ++i) {
      found |= static_cast<unsigned char>(is_space(text[i])) |
               static_cast<unsigned char>(text[i] == '=');
    }
    return found == 0;
  }

  [[noreturn]] void refuse() const {
    place_.fail("the base64 data is damaged; copy the file again");
  }

  std::string_view text_;
  Place place_;
  std::vector<Mark> marks_;
};

class ExpandedBytes final : public Bytes {
 public:
  ExpandedBytes(CompressedBlocks blocks, std::uint64_t size, Place place)
      : Bytes(size), blocks_(std::move(blocks)), place_(std::move(place)) {}

  void read(std::uint64_t offset, std::span<char> out) const override {
    while (!out.empty()) {
      const std::size_t number = offset / blocks_.block_size, skipped = offset % blocks_.block_size;
      const std::size_t whole = std::min(blocks_.block_size, size() - (offset - skipped));
      const std::size_t count = std::min(out.size(), whole - skipped);
      if (count == whole) {
        expand(number, out.first(count));
      } else {
        std::copy_n(shared_block(number, whole, skipped + count < whole)->bytes.data() + skipped,
                    count, out.data());
      }
      out = out.subspan(count);
      offset += count;
    }
  }

 private:
  struct Expanded {
    std::size_t number;
    Buffer<char> bytes;
  };

  void expand(std::size_t number, std::span<char> out) const {
    const std::uint64_t start = blocks_.starts[number], size = blocks_.starts[number + 1] - start;
    const char* const in_place = blocks_.stored->data();
    Buffer<char> copy(in_place == nullptr ? size : 0);
    if (in_place == nullptr) blocks_.stored->read(start, {copy.data(), size});
    if (!decompress(blocks_.codec, {in_place == nullptr ? copy.data() : in_place + start, size},
                    out)) {
      place_.fail("compressed block {} is damaged; copy the file again", number);
    }
  }

  /// A block is kept until its end has been read, since some programs write an array as one block.
  std::shared_ptr<const Expanded> shared_block(std::size_t number, std::size_t size,
                                               bool keep) const {
    auto lock = brief_lock(this);
    std::shared_ptr<const Expanded> block = kept_;
    lock.unlock();
    if (!block || block->number != number) {
      const auto fresh = std::make_shared<Expanded>(Expanded{number, Buffer<char>(size)});
      expand(number, {fresh->bytes.data(), size});
      block = fresh;
    }
    std::shared_ptr<const Expanded> other = keep ? block : nullptr;
    lock.lock();
    kept_.swap(other);
    lock.unlock();  // Freeing a block takes another lock.
    return block;
  }

  CompressedBlocks blocks_;
  Place place_;
  mutable std::shared_ptr<const Expanded> kept_;
};

class PartBytes final : public Bytes {
 public:
  PartBytes(BytesPtr whole, std::uint64_t offset, std::uint64_t size)
      : Bytes(size), whole_(std::move(whole)), offset_(offset) {}

  void read(std::uint64_t offset, std::span<char> out) const override {
    whole_->read(offset_ + offset, out);
  }
  const char* data() const override {
    return whole_->data() != nullptr ? whole_->data() + offset_ : nullptr;
  }

 private:
  BytesPtr whole_;
  std::uint64_t offset_;
};

}  // namespace

BytesPtr text_bytes(std::string_view text, std::vector<const char*> marks, std::uint64_t count,
                    Scalar type, Place place) {
  return std::make_shared<TextBytes>(text, std::move(marks), count, type, std::move(place));
}

BytesPtr text_bytes(std::string_view text, Scalar type, Place place) {
  std::vector<const char*> marks;
  std::uint64_t count = 0;
  for (Words words(text); !words.empty(); ++count) {
    const char* const start = words.next().data();
    if (count % words_between_marks != 0) continue;
    marks.push_back(start);
    report_progress("reading",
                    static_cast<double>(start - text.data()) / static_cast<double>(text.size()));
  }
  return text_bytes(text, std::move(marks), count, type, std::move(place));
}

BytesPtr base64_bytes(std::string_view text, std::uint64_t size, Place place) {
  return std::make_shared<Base64Bytes>(text, size, std::move(place));
}

BytesPtr expanded_bytes(CompressedBlocks blocks, std::uint64_t size, Place place) {
  return std::make_shared<ExpandedBytes>(std::move(blocks), size, std::move(place));
}

BytesPtr part_of(BytesPtr whole, std::uint64_t offset, std::uint64_t size) {
  return std::make_shared<PartBytes>(std::move(whole), offset, size);
}

BytesPtr unpacked_bits(const Bytes& bits, std::uint64_t count) {
  std::string packed(bits.size(), '\0');
  bits.read(0, packed);
  const auto bytes = std::make_shared<std::string>(std::min(count, 8 * bits.size()), '\0');
  for (std::size_t i = 0; i < bytes->size(); ++i)
    (*bytes)[i] = static_cast<char>(packed[i / 8] >> (7 - i % 8) & 1);
  return cells::plain_bytes(*bytes, bytes);
}

}  // namespace headrace::readers::vtk
