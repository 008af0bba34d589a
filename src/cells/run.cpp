#include "cells/run.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"

namespace headrace::cells {
namespace {

Buffer<std::int64_t> integers(const Values& values, std::uint64_t first, std::uint64_t end) {
  Buffer<std::int64_t> numbers(end - first);
  values.read(first, {numbers.data(), numbers.size()});
  return numbers;
}

int polydata_type(Section section, std::int64_t nodes) {
  using namespace type_id;
  if (nodes == 0) return empty;
  if (section == Section::verts) return nodes == 1 ? vertex : poly_vertex;
  if (section == Section::lines) return nodes == 2 ? line : poly_line;
  if (section == Section::strips) return strip;
  return nodes == 3 ? triangle : (nodes == 4 ? quad : polygon);
}

/// Where the last face stream before cell `first` ends.
std::int64_t stream_start(const Values& ends, std::uint64_t first) {
  while (first > 0) {
    const std::uint64_t end = std::exchange(first, first - std::min<std::uint64_t>(first, 1024));
    const std::int64_t last = std::ranges::max(integers(ends, first, end));
    if (last > 0) return last;
  }
  return 0;
}

}  // namespace

Run::Run(const CellMesh& mesh, const Block& block, std::uint64_t first)
    : block_(block),
      first_(first),
      cells_(std::min<std::uint64_t>(most_size, block.size() - first)),
      ids_(size()) {
  if (const StoredField* ghosts = find_field(mesh.cell_data, ghost_field)) {
    ghosts_.resize(size());
    ghosts->values.read(number(0), ghosts_);
  }
  read_cells();
}

void Run::refuse(std::size_t i, std::string_view fault) const {
  fail("{}: cell {} {}", block_.source, first_ + i, fault);
}

void Run::require_known(std::size_t i) const {
  if (cells_[i].type->form != Form::unknown) return;
  refuse(i, fmt::format("is a {} of {} nodes (VTK type {}), which is not read; apply Tessellate or "
                        "Tetrahedralize in ParaView, and save that",
                        cells_[i].type->name, cells_[i].nodes.size(), ids_[i]));
}

void Run::refuse_node(std::size_t i, std::int64_t node) const {
  refuse(i, fmt::format("has index {}, which is out of range: there are {} points, counted from 0",
                        node, block_.point_count));
}

/// The start of item `first`, and the ends of `count` items from it on.
std::vector<std::int64_t> Run::read_ends(const Values& ends, std::uint64_t first, std::size_t count,
                                         std::uint64_t limit, std::string_view what) const {
  std::vector<std::int64_t> bounds(count + 1);
  const std::size_t before = first > 0 ? 1 : 0;
  ends.read(first - before, std::span(bounds).subspan(1 - before));
  for (std::size_t i = 0; i <= count; ++i) {
    const std::int64_t start = i == 0 ? 0 : bounds[i - 1];
    if (bounds[i] < start || std::cmp_greater(bounds[i], limit)) {
      fail("{}: {} {} ends at offset {}, which is not from {} to {}, so the file is damaged",
           block_.source, what, first + i - 1, bounds[i], start, limit);
    }
  }
  return bounds;
}

void Run::read_cells() {
  std::vector<std::int64_t> ends =
      read_ends(block_.ends, first_, size(), block_.nodes.size(), "cell");
  const Buffer<std::int64_t> given = integers(block_.nodes, ends.front(), ends.back());
  for (std::int64_t& end : ends | std::views::reverse) end -= ends.front();
  if (block_.section == Section::cells) block_.types.read(first_, ids_);

  // All nodes are checked at once. Counts among them may raise a false alarm.
  nodes_ = Buffer<std::uint32_t>(given.size());
  std::uint64_t signs = 0;
  const std::uint64_t last_point = block_.point_count - 1;
  const auto first_point = static_cast<std::uint32_t>(block_.first_point);
  for (std::size_t k = 0; k < given.size(); ++k) {
    const auto node = static_cast<std::uint64_t>(given[k]);
    signs |= node | (last_point - node);
    nodes_[k] = first_point + static_cast<std::uint32_t>(node);
  }
  const bool is_suspect = signs >> 63 != 0;

  bool has_polyhedra = false;
  for (std::size_t i = 0; i < size(); ++i) {
    const std::int64_t start = ends[i] + (block_.has_counts ? 1 : 0);
    const std::size_t count = ends[i + 1] - start;
    if (block_.section != Section::cells)
      ids_[i] = polydata_type(block_.section, ends[i + 1] - start);
    const CellType* const type = find_type(ids_[i], count);
    if (type == nullptr)
      refuse(i, fmt::format("has the cell type {}, which is not known", ids_[i]));
    if (type->nodes != 0 && std::cmp_not_equal(count, type->nodes) && count != 0) {
      refuse(i, fmt::format("is a {} with {} nodes, but needs {}", type->name, count, type->nodes));
    }
    cells_[i] = {count == 0 ? find_type(type_id::empty, 0) : type, {nodes_.data() + start, count}};
    const bool is_polyhedron = cells_[i].type->form == Form::polyhedron;
    has_polyhedra |= is_polyhedron;
    if (!is_suspect || (is_polyhedron && block_.polyhedra.replace_nodes)) continue;
    for (const std::int64_t node : Integers(given.data() + start, count)) {
      if (static_cast<std::uint64_t>(node) >= block_.point_count) refuse_node(i, node);
    }
  }
  if (has_polyhedra) read_polyhedra(ends, given);
}

void Run::read_polyhedra(Integers ends, Integers nodes) {
  const Polyhedra& stored = block_.polyhedra;
  face_ends_.resize(size());
  if (stored.replace_nodes) {
    for (std::size_t i = 0; i < size(); ++i) {
      const std::size_t count = cells_[i].nodes.size();
      if (cells_[i].type->form == Form::polyhedron)
        add_stream(i, nodes.subspan(ends[i + 1] - count, count));
    }
  } else if (!stored.face_ends.empty()) {
    read_face_lists();
  } else if (!stored.stream_ends.empty()) {
    read_streams();
  }

  for (std::size_t i = 0, start = 0; i < size(); ++i) {
    Cell& cell = cells_[i];
    if (cell.type->form != Form::polyhedron) continue;
    if (face_ends_[i] <= start) refuse(i, "is a polyhedron with no faces, so the file is damaged");
    cell.faces = Nodes(faces_).subspan(start, face_ends_[i] - start);
    start = face_ends_[i];
    if (!stored.replace_nodes) continue;
    // Its distinct points take the place of its face stream.
    std::uint32_t* const begin = &nodes_[cell.nodes.data() - nodes_.data()];
    std::uint32_t* end = begin;
    for (Nodes rest = cell.faces; !rest.empty(); rest = rest.subspan(1 + rest[0])) {
      end = std::ranges::copy(rest.subspan(1, rest[0]), end).out;
    }
    std::sort(begin, end);
    cell.nodes = {begin, std::unique(begin, end)};
  }
}

void Run::read_streams() {
  const Polyhedra& stored = block_.polyhedra;
  const Buffer<std::int64_t> ends = integers(stored.stream_ends, first_, first_ + size());
  const auto clamped = [&](std::int64_t at, std::int64_t least) {
    return std::clamp<std::int64_t>(at, least, static_cast<std::int64_t>(stored.streams.size()));
  };
  const std::int64_t low = clamped(stream_start(stored.stream_ends, first_), 0);
  const std::int64_t high = clamped(std::ranges::max(ends), low);
  const Buffer<std::int64_t> streams = integers(stored.streams, low, high);
  std::int64_t start = low;
  for (std::size_t i = 0; i < size(); ++i) {
    if (cells_[i].type->form == Form::polyhedron) {
      if (ends[i] < start || ends[i] > high) {
        refuse(i, fmt::format("has faces that end at offset {}, which is not from {} to {}, so the "
                              "file is damaged",
                              ends[i], start, stored.streams.size()));
      }
      add_stream(i, Integers(streams).subspan(start - low, ends[i] - start));
    }
    start = std::max(start, ends[i]);
  }
}

void Run::read_face_lists() {
  const Polyhedra& stored = block_.polyhedra;
  const auto ends = read_ends(stored.face_ends, first_, size(), stored.faces.size(), "polyhedron");
  const Buffer<std::int64_t> faces = integers(stored.faces, ends.front(), ends.back());
  // Faces are read in stretches of consecutive numbers, which is how VTK writes them.
  std::size_t cell = 0;
  for (std::size_t at = 0, count = 1; at < faces.size(); at += count) {
    const auto find_owner = [&](std::size_t entry) {
      while (std::cmp_less_equal(ends[cell + 1] - ends.front(), entry)) ++cell;
    };
    const auto face = static_cast<std::uint64_t>(faces[at]);
    if (face >= stored.point_ends.size()) {
      find_owner(at);
      refuse(cell, fmt::format("has face {}, which is out of range: there are {} faces", faces[at],
                               stored.point_ends.size()));
    }
    const std::size_t most = std::min(faces.size() - at, stored.point_ends.size() - face);
    for (count = 1; count < most && std::cmp_equal(faces[at + count], face + count);) ++count;
    const auto bounds = read_ends(stored.point_ends, face, count, stored.points.size(), "face");
    const Buffer<std::int64_t> points = integers(stored.points, bounds.front(), bounds.back());
    for (std::size_t k = 0; k < count; ++k) {
      find_owner(at + k);
      if (cells_[cell].type->form != Form::polyhedron) continue;
      add_face(cell,
               Integers(points).subspan(bounds[k] - bounds.front(), bounds[k + 1] - bounds[k]));
    }
  }
}

void Run::add_stream(std::size_t i, Integers stream) {
  if (stream.empty()) return;
  std::int64_t left = stream[0];
  for (stream = stream.subspan(1); left > 0; --left) {
    if (stream.empty() || static_cast<std::uint64_t>(stream[0]) >= stream.size()) {
      refuse(i, "has more faces or points than its face stream holds, so the file is damaged");
    }
    add_face(i, stream.subspan(1, stream[0]));
    stream = stream.subspan(1 + stream[0]);
  }
}

void Run::add_face(std::size_t i, Integers points) {
  faces_.push_back(static_cast<std::uint32_t>(points.size()));
  for (const std::int64_t point : points) {
    if (static_cast<std::uint64_t>(point) >= block_.point_count) refuse_node(i, point);
    faces_.push_back(static_cast<std::uint32_t>(block_.first_point + point));
  }
  face_ends_[i] = faces_.size();
}

void for_each_run(const CellMesh& mesh, const Block& block, std::string_view stage,
                  FunctionRef<void(const Run&)> visit) {
  for (std::uint64_t first = 0; first < block.size(); first += Run::most_size) {
    report_progress(stage, static_cast<double>(first) / static_cast<double>(block.size()));
    visit(Run(mesh, block, first));
  }
}

void for_each_run(const CellMesh& mesh, std::string_view stage,
                  FunctionRef<void(const Run&)> visit) {
  for (const Block& block : mesh.blocks) for_each_run(mesh, block, stage, visit);
}

void parallel_runs(const CellMesh& mesh, std::string_view stage,
                   FunctionRef<void(const Run&)> visit) {
  std::vector<std::pair<const Block*, std::uint64_t>> starts;
  for (const Block& block : mesh.blocks) {
    for (std::uint64_t first = 0; first < block.size(); first += Run::most_size)
      starts.emplace_back(&block, first);
  }
  parallel_for(stage, starts.size(),
               [&](std::size_t i) { visit(Run(mesh, *starts[i].first, starts[i].second)); });
}

int dimension_of(const CellMesh& mesh) {
  int highest = -1;
  for (const Block& block : mesh.blocks) {
    if (block.section != Section::cells && block.size() > 0) {
      highest = std::max(highest, dimension_of(polydata_type(block.section, 3)));
    }
    for (std::uint64_t first = 0; first < block.types.size() && highest < 3;
         first += Run::most_size) {
      const std::uint64_t end = std::min(first + Run::most_size, block.types.size());
      for (const std::int64_t id : integers(block.types, first, end))
        highest = std::max(highest, dimension_of(id));
    }
  }
  return highest;
}

}  // namespace headrace::cells
