#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "readers/builder.hpp"
#include "readers/scalar.hpp"
#include "readers/words.hpp"

namespace headrace::readers {

/// The body of a PLY or OFF file: rows of numbers, as text or, given a byte order, in binary.
class Rows {
 public:
  Rows(Input& input, Tokens& tokens, std::optional<std::endian> order)
      : input_(input), tokens_(tokens), order_(order) {}

  void begin_row() {
    if (order_) return;
    tokens_.more();
    first_line_ = input_.line_number();
  }

  double number(Scalar type, std::string_view what) {
    if (!order_) return tokens_.number(what);
    const std::string_view bytes = input_.take(size_of(type));
    if (bytes.size() < size_of(type)) input_.fail_cut_short(what);
    return load(type, &bytes[0], *order_);
  }

  std::int64_t integer(Scalar type, std::string_view what) {
    return order_ ? whole(number(type, what)) : tokens_.integer(what);
  }

  std::uint64_t length(Scalar type) {
    const std::int64_t count = integer(type, "the length of a list");
    if (count < 0) input_.fail("the length of a list is negative, so the file is damaged");
    return count;
  }

  /// A length, then that many indices below `vertex_count`.
  std::span<const Index> corners(Scalar length_type, Scalar type, const Builder& builder,
                                 std::uint64_t vertex_count) {
    corners_.clear();
    for (std::uint64_t left = length(length_type); left > 0; --left) {
      corners_.push_back(builder.checked_index(integer(type, "a face's index"), vertex_count));
    }
    return corners_;
  }

  /// Extra values, such as colours, may follow on a row's own line. If the row ran on to another
  /// line, extra values mean that it was short and took values from the next row.
  void end_row() {
    if (order_ || tokens_.line().empty()) return;
    if (input_.line_number() != first_line_) {
      input_.fail("the row before this line has fewer values than the header promises");
    }
    tokens_.skip_line();
  }

  /// Warns of anything that suggests that the header's counts or the file's end are wrong.
  void finish(Builder& builder) {
    if (!order_) builder.suspect_if_unended();
    if (order_ ? !trimmed(input_.peek(4096)).empty() : tokens_.more()) {
      builder.warn("more follows what the header counts, and was left out");
    }
  }

 private:
  Input& input_;
  Tokens& tokens_;
  std::optional<std::endian> order_;
  std::uint64_t first_line_ = 0;
  std::vector<Index> corners_;
};

}  // namespace headrace::readers
