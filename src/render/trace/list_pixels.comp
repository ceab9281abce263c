#version 460
// One thread a pixel: lists those that take a batch's samples. The others see only background, or have converged.
#include "render/bvh/beam.glsl"
#include "render/shared/team.glsl"
#include "render/trace/args.h"

KERNEL_ARGS(gpu_trace_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

// The standard error at which a pixel may stop, in levels of 255.
const float CONVERGED_ERROR = 0.6;

bool sees_only_background(uint view_index, uvec2 pixel) {
    gpu_view view = args.batch.views.at[view_index];
    gpu_slice slice = view.slice;
    if ((slice.flags & SLICE_HAS_LENS) != 0u || view.lens.aperture > 0.0) return false;
    if (view.low.x > view.high.x) return true;
    vec3 forward = slice.rows[2].xyz;
    float farthest =
        max(to_view(slice, 0.5 * (view.low + view.high)).z + 0.5 * dot(abs(forward), view.high - view.low), 0.0);
    float radius = 0.51 * (is_orthographic(slice) ? 1.0 : farthest) * length(1.0 / slice.focal);
    vec3 origin = slice.eye + direction_to_world(slice, unproject(slice, vec2(pixel) + 0.5, 0.0));
    return !beam_may_hit(tlas_pointer(Tlases(args.tlases), view.world), origin, ray_direction(slice, pixel),
                         radius + 1e-6 * largest(abs(origin)), args.skips_background == 2u);
}

// Of its brightness as sRGB would show it, or of its alpha.
float standard_error(vec4 sums) {
    float count = max(sums.z, 2.0), mean = sums.x / count, alpha = sums.w / count;
    float slope = min(0.44 * pow(max(mean, 1e-3), -0.583), 12.92);
    return 255.0 *
           sqrt(max(max(sums.y / count - square(mean), 0.0) * square(slope), alpha * (1.0 - alpha)) / (count - 1.0));
}

// A rare bright path may not have come to this pixel yet, so its neighbours must agree.
bool has_converged(uvec3 pixel) {
    float error = 0.0;
    for (int i = 0; i < 9; i++) {
        uvec2 at = uvec2(clamp(ivec2(pixel.xy) + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(args.batch.size) - 1));
        vec4 sums = args.statistics.at[pixel_index(args.batch.size, pixel.z, at)];
        error = max(error, standard_error(sums * vec4(args.to.exposure, square(args.to.exposure), 1, 1)));
    }
    return error < CONVERGED_ERROR;
}

void main() {
    uvec3 pixel = gl_GlobalInvocationID;
    if (any(greaterThanEqual(pixel.xy, args.batch.size))) return;
    uint place = pixel_index(args.batch.size, pixel.z, pixel.xy);
    bool is_adaptive = !is_null(args.statistics), is_listed;
    if (args.samples_before == 0u) {
        is_listed = args.skips_background == 0u || !sees_only_background(args.first_view + pixel.z, pixel.xy);
        for (uint plane = 0u; plane < PLANE_COUNT && !is_listed; plane++)
            if (!is_null(args.pixels.planes[min(plane, PLANE_COUNT - 1u)]))
                args.pixels.planes[plane].at[place] = vec4(0);
        if (is_adaptive) args.statistics.at[place] = vec4(0);
    } else {
        is_listed = args.is_listed.at[place] != 0u;
        if (is_listed && is_adaptive && args.samples_before % ADAPTIVE_STEP == 0u && has_converged(pixel)) {
            args.pixels.planes[PLANE_LIGHT].at[place] =
                mean_of(args.pixels.planes[PLANE_LIGHT].at[place], float(args.samples_before));
            is_listed = false;
        }
    }
    args.is_listed.at[place] = uint(is_listed);
    uvec4 listers = team_ballot(is_listed);
    uint first = 0u;
    if (team_elect() && listers != uvec4(0)) first = atomicAdd(args.listed_pixels.at[0].x, team_count(listers));
    first = team_broadcast(first) + team_count_before(listers);
    if (is_listed) args.listed_pixels.at[FIRST_LISTED_PIXEL + first] = uvec2(pixel.y << 16 | pixel.x, pixel.z);
}
