#include "mesh/read/read.hpp"

#include "base/fail.hpp"
#include "mesh/read/formats.hpp"
#include "mesh/read/words.hpp"
#include "mesh/text.hpp"

namespace headrace::mesh {

Draft read_stream(std::unique_ptr<Stream> stream, const std::filesystem::path& path) {
  Input input(std::move(stream), "'" + printable(path.string()) + "'");
  const std::string_view head = input.peek(4096);
  if (head.empty()) fail("{}: the file is empty; copy or export it again", input.source());
  Builder builder(input);
  if (head.find('\0') != std::string_view::npos) {
    read_binary_stl(input, builder);
  } else if (is_word(Words(head).next(), "solid")) {
    read_ascii_stl(input, builder);
  } else {
    read_obj(input, builder);
  }
  return std::move(builder).finish();
}

}  // namespace headrace::mesh
