#version 460
// Averages a frame into the history. Once something has moved, the history is followed to where it was, limited to
// the colours now around the pixel, and given little weight.
#include "render/post/args.h"
#include "render/post/blur.glsl"
#include "render/shared/geometry.glsl"

KERNEL_ARGS(gpu_temporal_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

const float MOVING_WEIGHT = 7.0;

// The history's colour for a pixel; false if it was out of view.
bool reproject(uvec2 pixel, out vec4 history) {
    vec4 low = vec4(FARTHEST), high = vec4(0);
    uint nearest = 0u;
    for (int i = 0; i < 9; i++) {
        uvec2 at = uvec2(clamp(ivec2(pixel) + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(args.batch.size) - 1));
        uint place = pixel_index(args.batch.size, 0u, at);
        low = min(low, args.colors.at[place]);
        high = max(high, args.colors.at[place]);
        nearest = max(nearest, args.visibility.at[place].y);
    }
    gpu_view now = args.batch.views.at[0], previous = args.previous_view.at[0];
    gpu_slice slice = now.slice;
    slice.rays = args.batch.slices.at[0].rays;
    vec3 view = linear_part(previous.slice.rows) * ray_direction(slice, pixel);
    if (nearest != 0u) {
        vec3 world = slice.eye + direction_to_world(slice, pixel_point(slice, ivec2(pixel), key_depth(nearest)));
        view = to_view(previous.slice, world + difference(now.origin, previous.origin));
    }
    vec4 p = project_through(previous.lens, previous.slice, view);
    vec2 before = nearest == 0u && is_orthographic(previous.slice) ? vec2(pixel) + 0.5 : p.xy / p.w;
    if (!(p.w > 0.0 && before == clamp(before, vec2(0), vec2(args.batch.size)))) return false;
    history = clamp(read_filtered(ReadVec4s(args.old_colors), args.batch.size, 0u, before, true), low, high);
    return true;
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, args.batch.size))) return;
    uint place = pixel_index(args.batch.size, 0u, pixel);
    vec4 color = args.colors.at[place], history = color;
    float weight = 0.0;
    if (args.has_history != 0u && args.moved == 0u) {
        history = args.old_colors.at[place];
        weight = args.old_weights.at[place];
    } else if (args.has_history != 0u) {
        if (reproject(pixel, history))
            weight = min(args.old_weights.at[place], MOVING_WEIGHT);
        else
            history = color;
    }
    args.new_colors.at[place] = mix(history, color, 1.0 / (weight + 1.0));
    args.new_weights.at[place] = weight + 1.0;
}
