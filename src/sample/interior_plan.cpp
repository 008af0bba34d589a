#include "sample/interior_plan.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "cuda/image.hpp"
#include "mesh/index/clipped_volume.hpp"
#include "mesh/inside_out.hpp"
#include "shape/field.hpp"

// A candidate's uniform columns are its coordinates, the parameters' draws and, if the region has
// several cells or leaves, one that chooses among them.

namespace headrace::sample {
namespace {

using shape::Box;

std::string text_of(const Box& box, int dims) {
  std::string text;
  for (int axis = 0; axis < dims; ++axis) {
    text += fmt::format("{}{} from {:g} to {:g}", axis == 0 ? "" : ", ", shape::axis_names[axis],
                        box.low[axis], box.high[axis]);
  }
  return text;
}

bool is_inside_out(const shape::Leaf* leaf) {
  return leaf != nullptr && leaf->spec().mesh != nullptr &&
         mesh::is_inside_out(leaf->spec().mesh->solid->mesh());
}

}  // namespace

Box checked_box(const Bounds& bounds, int dims) {
  Box box = Box::of(bounds);
  for (int axis = 0; axis < 3; ++axis) {
    if (axis >= dims) {
      box.low[axis] = box.high[axis] = 0;
    } else if (!(box.sides()[axis] > 0) || !std::isfinite(box.sides()[axis])) {
      fail("the bounds of {} run from {} to {}; they must be finite, with the low end first",
           shape::axis_names[axis], box.low[axis], box.high[axis]);
    }
  }
  return box;
}

InteriorPlan::InteriorPlan(const shape::Body& body, const Request& request)
    : body_(body),
      criteria_(request.criteria.formula, body, Criteria::Place::interior),
      sign_(request.flip ? -1 : 1) {
  if (std::ranges::all_of(body.leaves(), &shape::Leaf::is_open_patch)) {
    fail<SamplingError>(
        "an open patch (airtight=False) has no interior; sample its boundary, or load a closed "
        "mesh");
  }
  const shape::Leaf* leaf = body.lone_leaf();
  if (leaf != nullptr && leaf->spec().mesh != nullptr && !request.flip &&
      leaf->spec().mesh->solid->is_sheet()) {
    fail<SamplingError>(
        "the mesh is an open surface that mostly faces one way, and encloses no interior; sample "
        "its boundary, or close it");
  }
  box_ = request.bounds ? checked_box(*request.bounds, body.dims()) : Box::of(body.bounds());
  if (!request.flip) box_ = box_ & body.extent();
  cells_ = Cells(box_);
  const double box_volume = box_.is_empty() ? 0 : cells_.measure(body.dims());
  if (box_volume == 0) fail_empty(request);
  body.prepare();

  std::optional<double> known = known_volume(box_);
  if (known && request.flip) known = box_volume - *known;
  bool is_certain = known && (!leaf->spec().mesh || leaf->spec().mesh->solid->encloses_once());
  // So little may be what rounding has left of nothing, or else small pieces that lie far apart.
  if (is_certain && *known <= 1e-12 * box_volume) {
    if (request.flip) fail_empty(request);
    is_certain = false;
  }

  const double region_volume = choose_region(request);
  if (region_volume == 0) fail_empty(request);
  if (criteria_.has_equality() && rough_share() * region_volume < suspect_share * box_volume) {
    criteria_.refuse_slivers();
  }
  measure_ = is_certain ? *known : precise_share() * region_volume;
  // If an estimate cannot tell a mesh's shells from their sum, they do not overlap.
  if (known && std::abs(*known - measure_) < 3e-3 * measure_) measure_ = *known;
  share_ = measure_ / region_volume;
  if (share_ < least_share) fail_empty(request);
}

const cpu::MeshSolid* InteriorPlan::unmoved_mesh() const {
  const shape::Leaf* leaf = body_.lone_leaf();
  if (leaf == nullptr || leaf->spec().mesh == nullptr || leaf->spec().placement) return nullptr;
  return leaf->spec().mesh->solid.get();
}

/// The volume inside the shape and the box, where a formula gives it. A mesh's shells are summed.
std::optional<double> InteriorPlan::known_volume(const Box& box) const {
  const shape::Leaf* leaf = body_.lone_leaf();
  if (leaf == nullptr || leaf->varies() || criteria_.is_set()) return std::nullopt;
  const shape::LeafSpec& spec = leaf->spec();
  if (spec.mesh != nullptr && !spec.mesh->solid->mesh().info().volume) return std::nullopt;
  if (!box.holds(leaf->extent())) {
    if (unmoved_mesh() == nullptr) return std::nullopt;
    return mesh::clipped_volume(unmoved_mesh()->mesh(), box.bounds());
  }
  const double own =
      spec.mesh != nullptr
          ? *spec.mesh->solid->mesh().info().volume
          : shape::Formulas({&spec.primitive->volume, 1}, body_.space()).constants()[0];
  return own * std::pow(leaf->scale(), body_.dims());
}

double InteriorPlan::choose_region(const Request& request) {
  constexpr double poor_share = 0.03;
  const int dims = body_.dims();
  const cpu::MeshSolid* mesh = unmoved_mesh();
  if (mesh != nullptr && !request.flip && !request.prefers_one_box && !criteria_.is_set() &&
      box_.holds(body_.extent()) && mesh->region().volume() < cells_.measure(3)) {
    mesh_region_ = &mesh->region();
    if (rough_share() > poor_share) return mesh_region_->volume();
    mesh_region_ = nullptr;
  }

  constexpr int most_rounds = 200;
  const double good_share = request.prefers_one_box ? 0.003 : 0.7;
  double share = rough_share();
  for (int round = 0; round < most_rounds && share <= good_share; ++round) {
    const std::size_t most_cells = share < poor_share ? 131072 : 8192;
    if (cells_.count() > most_cells || !cells_.refine(body_, sign_, criteria_)) break;
    if (cells_.count() == 0) return 0;
    share = rough_share();
  }

  if (share < std::min(good_share, poor_share) && !request.flip) {
    cover_ = LeafCover::of(body_);
    if (cover_ && cover_->measure() < cells_.measure(dims) / 4) return cover_->measure();
    cover_.reset();
  }
  return cells_.measure(dims);
}

void InteriorPlan::fail_empty(const Request& request) const {
  const int dims = body_.dims();
  const std::string own = text_of(Box::of(body_.bounds()), dims);
  const cpu::MeshSolid* mesh = unmoved_mesh();
  if (!request.flip && is_inside_out(body_.lone_leaf())) {
    fail<SamplingError>(
        "the mesh is inside out, so no point is inside it; load it without repair=False, or "
        "reverse its faces");
  }
  const char* side = request.flip ? "outside" : "inside";
  if (request.bounds) {
    fail<SamplingError>("the bounds ({}) hold no point {} the shape{}; the shape spans {}",
                        text_of(Box::of(*request.bounds), dims), side, criteria_.description(),
                        own);
  }
  const char* hint = "";
  if (request.flip) {
    hint = "; give bounds that are larger than the shape's";
  } else if (body_.is_sheets()) {
    hint = "; a point, a line or a plane has no interior, so sample its boundary";
  } else if (mesh != nullptr && !mesh->mesh().info().closed) {
    hint = "; the mesh is an open surface that encloses no interior, so sample its boundary";
  } else if (!criteria_.is_set()) {
    hint = "; it is empty, or too thin to find";
  }
  fail<SamplingError>("there is no point {} the shape{} within its bounds ({}){}", side,
                      criteria_.description(), own, hint);
}

std::size_t InteriorPlan::draws() const {
  const bool chooses = mesh_region_ != nullptr || cover_ || cells_.count() > 1;
  return body_.dims() + body_.space().draws() + (chooses ? 1 : 0);
}

Block InteriorPlan::draw(cpu::Columns& uniform, std::size_t count, cpu::Precision precision,
                         cpu::Scratch& scratch) const {
  const int dims = body_.dims();
  Block block{.count = count,
              .parameters = body_.space().draw(count, uniform, dims, scratch),
              .parameter_count = body_.space().names().size()};
  for (int axis = 0; axis < 3; ++axis) {
    block.points[axis] = axis < dims ? uniform[axis] : scratch.column(count);
    if (axis >= dims) std::fill_n(block.points[axis], count, 0.0);
  }
  const double* const choice = uniform[draws() - 1];
  if (mesh_region_ != nullptr) {
    mesh_region_->place(count, block.points, choice);
  } else if (cover_) {
    cover_->place(block, choice, box_, scratch);
  } else {
    cells_.place(count, block.points, choice);
  }
  // What is tested and measured must be the very point that is returned.
  if (precision == cpu::Precision::single) {
    for (int axis = 0; axis < dims; ++axis) cpu::round_to_single(block.count, block.points[axis]);
  }

  if (!criteria_.reads_field()) criteria_.apply(block, {}, scratch);
  double* const signs = scratch.column(block.count);
  evaluate_field(body_, block.rows(), {.sign_only = true}, {signs});
  block.keep_if(scratch, [&, sign = sign_](std::size_t row) { return signs[row] * sign > 0; });
  if (criteria_.reads_field()) {
    const shape::FieldColumns field{scratch.column(block.count), scratch.triple(block.count)};
    evaluate_field(body_, block.rows(), {false, precision, static_cast<int>(sign_)}, field);
    criteria_.apply(block, field, scratch);
  }
  return block;
}

cuda::PlanView InteriorPlan::view(cuda::Image& image) const {
  cuda::InteriorView interior{.sign = static_cast<int>(sign_)};
  if (mesh_region_ != nullptr) {
    interior.region = mesh_region_->view(image);
  } else if (cover_) {
    interior.cover = cover_->view(image, box_);
  } else {
    interior.cells = cells_.view(image);
  }
  return {.criteria = criteria_.view(image),
          .last_column = static_cast<std::uint32_t>(draws() - 1),
          .interior = interior};
}

}  // namespace headrace::sample
