#include "simd/kernels.hpp"
#include "simd/lanes/box_fit.hpp"
#include "simd/lanes/cap_winding.hpp"
#include "simd/lanes/crossings.hpp"
#include "simd/lanes/distance.hpp"
#include "simd/lanes/neighbors.hpp"
#include "simd/lanes/primitives.hpp"
#include "simd/lanes/probes.hpp"
#include "simd/lanes/shortlisting.hpp"
#include "simd/lanes/splitting.hpp"
#include "simd/lanes/surface.hpp"
#include "simd/lanes/tape.hpp"
#include "simd/lanes/uniform.hpp"
#include "simd/lanes/unions.hpp"

#define HEADRACE_QUOTE(name) #name
#define HEADRACE_NAME_OF(name) HEADRACE_QUOTE(name)

namespace headrace::simd::HEADRACE_SIMD {

#ifdef HEADRACE_HIGHWAY_TARGET
static_assert(HWY_TARGET == HEADRACE_HIGHWAY_TARGET, "Highway chose another target");
#elif HWY_ARCH_ARM_A64
static_assert(HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128, "Highway did not choose NEON");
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
    .keep_greater = keep_greater,
    .replace_where = replace_where,
    .sample_surface = sample_surface,
    .sample_surface_single = sample_surface_single,
    .make_items = make_items,
    .split_items = split_items,
    .make_leaves = make_leaves,
    .fit_boxes = fit_boxes,
    .mesh_distance = mesh_distance,
    .place_probes = place_probes,
    .shortlist_octants = shortlist_octants,
    .find_cells = find_cells,
    .count_crossings = count_crossings,
    .estimate_winding = estimate_winding,
    .near_boxes = near_boxes,
    .near_points = near_points,
    .rank_pairs = rank_pairs,
    .run_tape_block = run_tape_block,
};

}  // namespace headrace::simd::HEADRACE_SIMD
