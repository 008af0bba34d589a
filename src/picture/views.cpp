#include "picture/views.hpp"

#include "base/columns.hpp"
#include "base/progress.hpp"
#include "headrace/sample.hpp"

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

std::string draw_views(const Subject& subject, const std::vector<View>& views) {
  const auto count = static_cast<int>(views.size());
  Canvas canvas(count * Panel::width, Panel::height);
  for (int i = 0; i < count; ++i) {
    views[i](subject, Panel(canvas, i));
    report_progress("drawing", (i + 1.0) / count);
  }
  return canvas.png();
}

}  // namespace

std::string render_png(const Batch& columns, const std::optional<Shape>& shape) {
  const Subject subject(columns, shape);
  return draw_views(subject, views_of(subject));
}

std::string render_png(const Shape& shape) {
  // In 1-D the points show the sdf. Otherwise they only choose the cut.
  SampleRequest request{.count = 256, .sequence = Sequence::sobol};
  request.columns.assign(axis_names.begin(), axis_names.begin() + shape.dims());
  if (shape.dims() == 1)
    request = {.type = SampleType::volume, .count = 256, .columns = {"x", "sdf"}};
  const Subject subject(sample_points(shape, request), shape);
  return draw_views(subject, {views_of(subject).front()});
}

}  // namespace headrace::picture
