#version 460
// One thread a pixel: turns its samples in the visibility buffer into colours. With SHADE_FINISHES it also finishes the
// pixel, unless that has layers to come, so that writing it to the host overlaps the shading of others.
#include "render/shade/args.h"

KERNEL_ARGS(gpu_shade_args);
#define POSSIBLE_AOVS CHEAP_AOVS
#define SHADE args
layout(local_size_x = GROUP_SIZE) in;

#include "render/blend/layers.glsl"
#include "render/outputs/aovs.glsl"
#include "render/shade/parts.glsl"
#include "render/shared/occupancy.glsl"

uvec3 group_corner; // its first pixel, and then its view in the batch

// False if the group is past the end of the listed tiles.
bool find_group() {
    group_corner = gl_WorkGroupID * uvec3(1u << args.group_width_log2, args.group_height, 1);
    if (!has_feature(SHADE_LISTED)) return true;
    bool is_listed = find_tile(args.listed, gl_WorkGroupID.x / 4u, group_corner);
    group_corner.xy += (gl_WorkGroupID.xx >> uvec2(0, 1) & 1u) * GROUP_SIDE;
    return is_listed;
}

uvec3 pixel_of(uint thread) {
    uint shift = has_feature(SHADE_LISTED) ? findLSB(GROUP_SIDE) : args.group_width_log2;
    return uvec3(group_corner.z * args.batch.samples,
                 group_corner.xy + uvec2(thread & (1u << shift) - 1u, thread >> shift));
}

vec4 shade_part(Part part) {
    uint place = pixel_index(args.batch.size, part.first_slice + findLSB(part.mask), part.site.pixel);
    Fragment fragment = part_fragment(part, args.visibility.at[place].x);
    find_aovs(args.batch, part_slice(part), part.site.pixel, fragment);
    store_cheap_aovs(place);
    Material m = material_at(args.batch.scene, fragment.surface, sees_backs(part.site));
    return vec4(shade_opaque(part.site, fragment.surface, m, fragment.hit.depth), 1);
}

vec4 shade_sample(uint slice, uvec2 pixel, uint place) {
    if (args.visibility.at[place].y != 0u) return shade_part(one_sample(slice, pixel));
    find_empty_aovs();
    store_cheap_aovs(place);
    return vec4(0);
}

// Gives a bit for each sample that shows a surface.
uint shade_multisamples(uint first, uvec2 pixel, bool is_inside) {
    uvec4 ids = uvec4(0), keys = uvec4(0);
    for (uint i = 0u; i < MULTISAMPLES && is_inside; i++) {
        uvec2 nearest = args.visibility.at[pixel_index(args.batch.size, first + i, pixel)];
        ids[i] = nearest.x;
        keys[i] = nearest.y;
    }
    uint present = mask_of(notEqual(keys, uvec4(0)));
    shade_parts(ids, present);
    return present;
}

void main() {
    if (!find_group()) return;
    uvec2 pixel = pixel_of(gl_LocalInvocationID.x).yz;
    uint samples = has_feature(SHADE_MULTISAMPLES) ? MULTISAMPLES
                   : has_feature(SHADE_ONE_SAMPLE) ? 1u
                                                   : args.batch.samples,
         first = group_corner.z * args.batch.samples, present = 0u, i = 0u;
    bool is_inside = all(lessThan(pixel, args.batch.size)) &&
                     (!has_feature(SHADE_MULTISAMPLES) || pixel.y - group_corner.y < args.group_height);
    bool finishes = has_feature(SHADE_FINISHES);
    if (finishes && is_inside && !is_null(args.layers.runs))
        finishes = !is_layered(args.layers.runs.at[strip_index(args.layers, first, pixel)]);
    if (has_feature(SHADE_MULTISAMPLES)) present = shade_multisamples(first, pixel, is_inside);
    if (!is_inside) return;

    vec4 opaque = vec4(0), sum = vec4(0);
    do {
        uint place = pixel_index(args.batch.size, first + i, pixel);
        vec4 color = !has_feature(SHADE_MULTISAMPLES) ? shade_sample(first + i, pixel, place)
                     : (present >> i & 1u) != 0u      ? shaded_sample(i)
                                                      : vec4(0);
        if (args.wipes != 0u && color.a > 0.0) args.visibility.at[place] = uvec2(0);
        opaque += color;
        if (finishes)
            sum += finished_sample(args.batch, args.to, first + i, pixel, color);
        else
            args.colors.at[place] = color;
    } while (++i < samples);
    uint place = pixel_index(args.batch.size, group_corner.z, pixel);
    if (finishes) write_output(args.to, place, mean_of(sum, float(samples)));
    if (has_feature(SHADE_FINISHES) && args.backdrop.level_count > 0u)
        args.backdrop.levels[0].at[place] = mean_of(opaque, float(samples));
    if (opaque.a > 0.0) report_shown(args.batch, args.batch.slices.at[first].view);
}
