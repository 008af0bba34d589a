#include "picture/views.hpp"

#include "base/progress.hpp"

namespace headrace::picture {
namespace {

using View = void (*)(const Subject&, const Panel&);

std::vector<View> views_of(const Subject& subject) {
  if (subject.cloud.dims() == 1) return {draw_profile, draw_histogram};
  const bool flat = subject.cloud.dims() == 2;
  std::vector<View> views;
  if (subject.shape) views.push_back(flat ? draw_outline : draw_solid);
  if (!flat) views.push_back(draw_points_in_space);
  views.push_back(draw_cut);
  return views;
}

}  // namespace

std::string render_png(const Batch& columns, const std::optional<Shape>& shape) {
  const Subject subject(columns, shape);
  const std::vector<View> views = views_of(subject);
  const auto count = static_cast<int>(views.size());
  Canvas canvas(count * Panel::width, Panel::height);
  for (int i = 0; i < count; ++i) {
    views[i](subject, Panel(canvas, i));
    report_progress("drawing", (i + 1.0) / count);
  }
  return canvas.png();
}

}  // namespace headrace::picture
