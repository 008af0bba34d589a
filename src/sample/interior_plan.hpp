#pragma once

#include <optional>

#include "sample/cells.hpp"
#include "sample/leaf_cover.hpp"
#include "sample/plan.hpp"

namespace headrace::sample {

/// Draws from a region that covers the set, and keeps what is inside and selected.
class InteriorPlan final : public Plan {
 public:
  struct Request {
    std::optional<Bounds> bounds;
    bool flip;
    Condition criteria;
    /// Choosing among cells would scatter a low-discrepancy sequence, so it is a last resort.
    bool prefers_one_box;

    friend bool operator==(const Request&, const Request&) = default;
  };

  /// Throws SamplingError if the set is empty.
  InteriorPlan(const shape::Body& body, const Request& request);

  std::size_t draws() const override;
  Block draw(cpu::Columns& uniform, std::size_t count, cpu::Precision precision,
             cpu::Scratch& scratch) const override;
  cuda::PlanView view(cuda::Image& image) const override;

  /// All points lie within it.
  const shape::Box& box() const { return box_; }

 private:
  const cpu::MeshSolid* unmoved_mesh() const;
  std::optional<double> known_volume(const shape::Box& box) const;
  /// Returns the volume that candidates are drawn from.
  double choose_region(const Request& request);
  [[noreturn]] void fail_empty(const Request& request) const;

  const shape::Body& body_;
  Criteria criteria_;
  double sign_;
  shape::Box box_;
  // Candidates come from the first of these that is set.
  const cpu::Region* mesh_region_ = nullptr;
  std::optional<LeafCover> cover_;
  Cells cells_;
};

/// Throws InvalidInput unless the bounds are finite and in order. Clears the axes past `dims`.
shape::Box checked_box(const Bounds& bounds, int dims);

}  // namespace headrace::sample
