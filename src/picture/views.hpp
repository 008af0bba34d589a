#pragma once

#include "picture/chart.hpp"
#include "picture/subject.hpp"

namespace headrace::picture {

/// A PNG file that shows the points, and the shape if one is given. The columns must be on the
/// host and of one length.
std::string render_png(const Batch& columns, const std::optional<Shape>& shape);
/// The same for a shape alone.
std::string render_png(const Shape& shape);

// Each view fills a panel. draw_solid and draw_outline require a subject with a shape.

/// The shape, shaded and coloured by part, and the outline of the cut.
void draw_solid(const Subject& subject, const Panel& panel);
/// The points as shaded balls. Where the outer ones would hide the rest, half are cut away.
void draw_points_in_space(const Subject& subject, const Panel& panel);

/// The boundary of a 2-D shape, coloured by part.
void draw_outline(const Subject& subject, const Panel& panel);
/// The points in or near the cut, over the shape's field if there is one.
void draw_cut(const Subject& subject, const Panel& panel);

/// The value of 1-D points against their position, over the shape's field if there is one.
void draw_profile(const Subject& subject, const Panel& panel);
/// A histogram of the positions of 1-D points.
void draw_histogram(const Subject& subject, const Panel& panel);

}  // namespace headrace::picture
