#version 460
// One thread a pixel: adds up a view's samples, and either keeps the sum or finishes the picture.
#include "render/environment/environment.glsl"
#include "render/post/tonemap.glsl"
#include "render/shared/geometry.glsl"

TUFF_ARGS(gpu_resolve_args);
// A row, because writes to host memory are fastest in long runs.
layout(local_size_x = GROUP_SIZE) in;

void resolve(uint place) {
    uint pixel_count = args.batch.size.x * args.batch.size.y, view = place / pixel_count, offset = place % pixel_count;
    // In sample order, so that the sum does not depend on how the samples were split into rounds.
    precise vec4 sum = is_null(args.earlier_sums) ? vec4(0) : args.earlier_sums.at[place];
    for (uint slice = view * args.batch.samples; slice < (view + 1u) * args.batch.samples; slice++) {
        vec4 color = args.colors.at[slice * pixel_count + offset];
        if (args.shows_environment != 0u && color.a < 1.0) {
            vec2 position = vec2(offset % args.batch.size.x, offset / args.batch.size.x) + 0.5;
            vec3 behind = environment_radiance(args.environment, ray_direction(args.batch.slices.at[slice], position));
            color = vec4(color.rgb + (1.0 - color.a) * behind, 1);
        }
        sum += color;
    }
    vec4 color = mean_of(sum, args.weight);
    if (VARIANT == RESOLVE_TO_SUMS) {
        args.target.at[place] = color;
        return;
    }

    color.rgb *= args.exposure;
    if (VARIANT == RESOLVE_TO_SRGB) color.rgb = color.a > 0.0 ? tonemap(args.tonemap, color.rgb / color.a) * color.a : vec3(0);
    if (args.background.a > 0.0) color = vec4(color.rgb + (1.0 - color.a) * args.background.rgb, 1);
    if (VARIANT == RESOLVE_TO_LINEAR) args.target.at[place] = color;
    else Words(args.target).at[place] = color.a > 0.0 ? packUnorm4x8(vec4(encode_srgb(color.rgb / color.a), color.a)) : 0u;
}

void main() {
    FOR_EACH_THREAD(place, args.batch.size.x * args.batch.size.y * (args.batch.slice_count / args.batch.samples)) resolve(place);
}
