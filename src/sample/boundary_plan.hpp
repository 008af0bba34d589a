#pragma once

#include <vector>

#include "sample/exposure.hpp"
#include "sample/piece.hpp"
#include "sample/plan.hpp"

namespace headrace::sample {

/// Draws from the leaves' boundaries in proportion to area, and keeps what is exposed and selected.
class BoundaryPlan final : public Plan {
 public:
  struct Request {
    std::vector<std::string> parts;
    Condition criteria;

    friend bool operator==(const Request&, const Request&) = default;
  };

  /// Throws SamplingError if nothing is selected.
  BoundaryPlan(const shape::Body& body, const Request& request);

  std::size_t draws() const override;
  Block draw(cpu::Columns& uniform, std::size_t count, cpu::Precision precision,
             cpu::Scratch& scratch) const override;
  cuda::PlanView view(cuda::Image& image) const override;

  /// Set if the candidates are just these triangles' points, as they are, and all are kept.
  const mesh::SurfaceTable* plain_triangles() const;

 private:
  struct Drawn;

  template <class Place>
  kernel::PieceChooser chooser(Place&& place) const {
    return {place(starts_), static_cast<std::uint32_t>(pieces_.size()), place(guides_),
            static_cast<double>(guides_.size())};
  }
  bool is_one_whole_face() const {
    return pieces_.size() == 1 && pieces_[0].du * pieces_[0].dv == 1;
  }
  void weigh_pieces();
  void focus();
  Drawn draw_on_one_face(const shape::Rows& rows, Columns3 uniform, cpu::Scratch& scratch) const;
  Drawn draw_on_pieces(const shape::Rows& rows, Columns3 uniform, cpu::Scratch& scratch) const;
  void test_exposure(const Block& block, Verdict* verdicts, cpu::Scratch& scratch) const;

  const shape::Body& body_;
  Criteria criteria_;
  std::vector<Face> faces_;
  Exposure exposure_;
  bool all_even_;
  std::vector<Piece> pieces_;
  std::vector<std::uint32_t> face_of_piece_;
  // As in kernel::PieceChooser.
  std::vector<double> starts_;
  std::vector<std::uint32_t> guides_;
  double total_weight_ = 0;
};

}  // namespace headrace::sample
