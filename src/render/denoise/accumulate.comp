#version 460
// Averages a traced frame into the history. Once something has moved, the history is fetched along the motion from
// the pixels that showed the same surface, and counts for a few frames at most. The VARIANT is the number of planes.
#include "render/denoise/args.h"
#include "render/shared/math.glsl"

KERNEL_ARGS(gpu_accumulate_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

const float MOVING_FRAMES = 12.0;

bool shows_same_surface(uint old_place, vec4 motion, vec3 normal) {
    float old_share = args.old_history.planes[PLANE_MOTION].at[old_place].w;
    if (motion.w == 0.0 || old_share == 0.0) return motion.w == old_share;
    vec4 old = args.old_history.planes[PLANE_NORMAL].at[old_place];
    float depth = motion.z / motion.w;
    return abs(old.w / old_share - depth) < 0.05 * depth &&
           dot(old.xyz, normal) >= 0.5 * length(old.xyz) * length(normal);
}

// Gives the history's weight.
float fetch_moved(uvec2 pixel, uint place, inout vec4 history[PLANE_COUNT]) {
    vec4 motion = args.pixels.planes[PLANE_MOTION].at[place];
    vec2 before = vec2(pixel) + (motion.w > 0.0 ? clamp(motion.xy / motion.w, -65536.0, 65536.0) : vec2(0));
    float total = 0.0, weight = 0.0;
    for (int i = 0; i < 4; i++) {
        ivec2 at = ivec2(floor(before)) + ivec2(i & 1, i >> 1);
        if (any(greaterThanEqual(uvec2(at), args.size))) continue;
        uint old_place = pixel_index(args.size, 0u, uvec2(at));
        if (!shows_same_surface(old_place, motion, args.pixels.planes[PLANE_NORMAL].at[place].xyz)) continue;
        vec2 nearness = 1.0 - abs(before - vec2(at));
        float share = nearness.x * nearness.y;
        for (uint plane = 0u; plane < VARIANT; plane++)
            history[plane] += share * args.old_history.planes[plane].at[old_place];
        weight += share * args.old_weights.at[old_place];
        total += share;
    }
    if (total < 0.01) return 0.0;
    for (uint plane = 0u; plane < VARIANT; plane++) history[plane] /= total;
    history[PLANE_NORMAL].w =
        history[PLANE_MOTION].w * (motion.w > 0.0 ? args.pixels.planes[PLANE_NORMAL].at[place].w / motion.w : 0.0);

    // What has no noise cannot differ from what is around it now.
    vec4 low = vec4(FARTHEST), high = vec4(0);
    for (int i = 0; i < 9; i++) {
        uvec2 at = uvec2(clamp(ivec2(pixel) + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(args.size) - 1));
        vec4 plain = args.pixels.planes[PLANE_PLAIN].at[pixel_index(args.size, 0u, at)];
        low = min(low, plain);
        high = max(high, plain);
    }
    history[PLANE_PLAIN] = clamp(history[PLANE_PLAIN], low, high);
    return min(weight / total, MOVING_FRAMES * args.weight);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, args.size))) return;
    uint place = pixel_index(args.size, 0u, pixel);
    vec4 history[PLANE_COUNT];
    bool is_still = args.has_history != 0u && args.moved == 0u;
    for (uint plane = 0u; plane < VARIANT; plane++)
        history[plane] = is_still ? args.old_history.planes[plane].at[place] : vec4(0);
    float weight = 0.0;
    if (is_still)
        weight = args.old_weights.at[place];
    else if (args.has_history != 0u)
        weight = fetch_moved(pixel, place, history);
    // Motion is this frame's alone.
    vec4 motion = args.pixels.planes[PLANE_MOTION].at[place];
    history[PLANE_MOTION].xyz = motion.xyz * (history[PLANE_MOTION].w / max(motion.w, 1e-8));

    for (uint plane = 0u; plane < VARIANT; plane++) {
        vec4 now = args.pixels.planes[plane].at[place];
        args.new_history.planes[plane].at[place] = now + (history[plane] - now) * (weight / (weight + args.weight));
    }
    args.new_weights.at[place] = weight + args.weight;
}
