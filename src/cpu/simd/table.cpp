#include "cpu/kernels.hpp"
#include "cpu/simd/crossings.hpp"
#include "cpu/simd/distance.hpp"
#include "cpu/simd/leaves.hpp"
#include "cpu/simd/primitives.hpp"
#include "cpu/simd/shortlisting.hpp"
#include "cpu/simd/surface.hpp"
#include "cpu/simd/tape.hpp"
#include "cpu/simd/uniform.hpp"

#define HEADRACE_QUOTE(name) #name
#define HEADRACE_NAME_OF(name) HEADRACE_QUOTE(name)

namespace headrace::cpu::HEADRACE_SIMD {

#ifdef HEADRACE_HIGHWAY_TARGET
static_assert(HWY_TARGET <= HEADRACE_HIGHWAY_TARGET, "Highway fell back to a lesser target");
#endif
static_assert(column_padding % width == 0);

extern const Kernels table{
    .name = HEADRACE_NAME_OF(HEADRACE_SIMD),
    .width = width,
    .random = random,
    .sobol = sobol,
    .halton = halton,
    .make_gaussian = make_gaussian,
    .unit_circle = unit_circle,
    .primitive_field = primitive_field,
    .transform = transform,
    .sample_surface = sample_surface,
    .sample_surface_single = sample_surface_single,
    .make_leaves = make_leaves,
    .measure_distance = measure_distance,
    .shortlist_eighths = shortlist_eighths,
    .find_cells = find_cells,
    .count_crossings = count_crossings,
    .run_tape_block = run_tape_block,
};

}  // namespace headrace::cpu::HEADRACE_SIMD
