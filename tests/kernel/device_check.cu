// Compiles the formulas as device code. It is built, and never run.

#include "kernel/circle.hpp"
#include "kernel/crossing.hpp"
#include "kernel/lattice.hpp"
#include "kernel/mesh_views.hpp"
#include "kernel/philox.hpp"
#include "kernel/primitives.hpp"
#include "kernel/sequences.hpp"
#include "kernel/similarity.hpp"
#include "kernel/solid_angle.hpp"
#include "kernel/tape_ops.hpp"

namespace headrace::kernel {

__global__ void draw(SobolAxis sobol_axis, HaltonAxis halton_axis, double* out) {
  const auto bits = philox<std::uint32_t>({{threadIdx.x, 0, 0, 0}}, 1);
  out[0] = gaussian_pair(to_unit(bits.word[0]),
                         to_unit(scrambled(sobol_axis, sobol_digits(sobol_axis, threadIdx.x))))
               .x;
  out[1] = halton(halton_axis, to_double(threadIdx.x), 1023.0);
}

__global__ void locate(Lattice lattice, const Vec3d* point, double* out) {
  *out = lattice.holds(*point) ? lattice.cell_number(*point) : -1;
}

template <class Real>
__global__ void query_triangle(const Vec3<Real>* v, Real* out) {
  const FlatTriangle<Real> flat = flatten(v[0], v[1], v[2], Real(0));
  out[0] = length(offset_from(flat, v[3]));
  out[1] = distance_range(box_of(flat), v[3]).least_squared;
  out[2] = touches_segment(box_of(flat), v[3], v[4], Real(0));
  out[3] = on_triangle(v[0], v[1], v[2], out[0], out[1]).x + unit_normal(v[0], v[1]).x;
}
template __global__ void query_triangle(const Vec3f*, float*);
template __global__ void query_triangle(const Vec3d*, double*);

__global__ void query_primitives(const double* operands, int count, Vec3d point, double* out) {
  const auto operand = [&](int i) { return operands[i]; };
  const Vec3d p = Similarity<double>::from(operand).undo(point);
  out[0] = primitive_field<Form::box>(p, count, operand).value;
  out[1] = primitive_field<Form::sphere>(p, count, operand).value;
  out[2] = primitive_field<Form::torus>(p, count, operand).value;
  out[3] = primitive_field<Form::cone>(p, count, operand).value;
  out[4] = primitive_field<Form::ellipse>(p, count, operand).value;
  out[5] = primitive_field<Form::polygon>(p, count, operand).value;
  out[6] = winding_of_triangle(p, point, p + point) + winding_of_speck(p, point);
}

__global__ void cross_triangle(AxisSegment segment, const Vec3d* v, int* out) {
  *out = crossing(segment, v[0], v[1], v[2]);
}

__global__ void run_tape(TapeView tape, const double* const* inputs, double* const* outputs) {
  double registers[16];
  run_row(tape, threadIdx.x, inputs, outputs, registers);
}

}  // namespace headrace::kernel
