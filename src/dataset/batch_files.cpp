#include "dataset/batch_files.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include "base/text.hpp"
#include "config/value.hpp"
#include "headrace/io.hpp"
#include "io/npz.hpp"

namespace headrace::dataset {
namespace {

/// The points of the items that are not padding, in a table for each source of a side-by-side
/// batch. A table's key is its source's name and a dot.
std::map<std::string, Batch> point_tables(const Batch& batch) {
  const auto mask = batch.at("mask").values<bool>();
  const auto indices = batch.at("index").values<std::int64_t>();
  const std::int64_t items = std::ranges::count(mask, true);
  std::map<std::string, Batch> tables;
  for (const auto& [name, array] : batch) {
    if (name == "index" || name == "mask") continue;
    if (array.shape().size() != 3)
      fail("only np can hold graphs, or {}, which is not a column of points; set save_filetypes=np",
           excerpt(name));
    const std::int64_t points = array.shape()[1];
    const Array column(array.dtype(), {items * points, array.shape()[2]});
    const Array index(DType::int64, {items * points, 1});
    const std::size_t bytes = array.size_bytes() / mask.size();
    for (std::size_t row = 0, kept = 0; row < mask.size(); ++row) {
      if (!mask[row]) continue;
      std::copy_n(static_cast<const char*>(array.data()) + row * bytes, bytes,
                  static_cast<char*>(column.data()) + kept * bytes);
      std::fill_n(index.values<std::int64_t>().data() + kept++ * points, points, indices[row]);
    }
    const std::size_t start = name.rfind('/') + 1;
    std::string source = name.substr(0, start);
    std::ranges::replace(source, '/', '.');
    if (tables[source].find(name.substr(start)) != nullptr) {
      fail("two of 'sources' would share the files named {}; rename one", excerpt(source));
    }
    tables[source].set("index", index);
    tables[source].set(name.substr(start), column);
  }
  return tables;
}

}  // namespace

std::vector<std::string> formats_in(const config::Config& file_types) {
  const config::Place& place = file_types.impl().place;
  std::string text = file_types.as_text();
  std::ranges::replace(text, ',', ' ');
  std::vector<std::string> formats;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::string format = word == "vtk" ? "vtp" : word == "np" ? "npz" : word;
    if (!is_one_of(format, {"vtp", "npz", "csv", "ply"})) {
      place.fail("{} is no file type; use np, vtk, csv or ply, with commas between", excerpt(word));
    }
    if (std::ranges::count(formats, format) == 0) formats.push_back(format);
  }
  if (formats.empty()) place.fail("save_filetypes is empty; use np, vtk, csv or ply");
  return formats;
}

void BatchFile::write(const std::filesystem::path& path) const {
  if (ending != "npz") {
    save(columns, path);
    return;
  }
  io::AtomicFile file(path);  // `save` takes only columns of one length.
  io::write_npz(columns, file);
  file.commit();
}

std::vector<BatchFile> files_of(const Batch& batch, const std::vector<std::string>& formats) {
  std::vector<BatchFile> files;
  for (const std::string& format : formats) {
    if (format == "npz") {
      files.push_back({format, batch});
      continue;
    }
    for (const auto& [source, table] : point_tables(batch)) {
      if (format != "csv" && !table.find("x") && !table.find("y") && !table.find("z")) {
        fail("a .{} file needs x, y or z in requested_vars; or set save_filetypes=np", format);
      }
      files.push_back({source + format, table});
    }
  }
  return files;
}

}  // namespace headrace::dataset
