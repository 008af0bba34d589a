#pragma once

#include <optional>
#include <string_view>

namespace headrace::readers {

/// A kind of file that is mistaken for a mesh that we read.
struct Foreign {
  std::string_view name;
  std::string_view advice;
};

/// Recognises one by the first few thousand bytes.
std::optional<Foreign> foreign_file(std::string_view head);

}  // namespace headrace::readers
