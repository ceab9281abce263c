#version 460
// One thread a sample: shades its layers from back to front over the opaque colour, and leaves the layers empty.
#include "render/shared/passes.h"

TUFF_ARGS(gpu_shade_args);
#define SHADE args

#include "render/blend/layers.glsl"
#include "render/post/blur.glsl"
#include "render/shade/lighting.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

// The sample so far is `light` plus `passed` times `backdrop`. The backdrop stays apart, because a refracting surface
// in front sees another part of it.
struct Stack {
    vec3 light;
    float passed;
    vec4 backdrop;
};

uvec2 take_plane(uint plane, uint slice, uvec2 pixel) {
    uint place = layer_index(args.batch, args.layers, plane, slice, pixel);
    uvec2 words = args.layers.planes.at[place];
    args.layers.planes.at[place] = uvec2(0);
    return words;
}

// The opaque scene, bent and blurred by a transmissive surface.
vec4 refracted_backdrop(Surface s, Material m, vec3 direction, uint slice_index, uvec2 pixel, float depth) {
    gpu_slice slice = args.batch.slices.at[slice_index];
    vec4 p = project(slice, to_view(slice, s.position + direction * m.thickness));
    vec2 position = p.w > 0.0 ? clamp(p.xy / p.w, vec2(0.5), vec2(args.batch.size) - 0.5) : vec2(pixel) + 0.5;
    float behind = key_depth(args.visibility.at[pixel_index(args.batch.size, slice_index, uvec2(position))].y);
    if (behind < depth || m.thickness == 0.0) {
        // What stands in front of the glass cannot be seen through it.
        position = vec2(pixel) + 0.5;
        behind = key_depth(args.visibility.at[pixel_index(args.batch.size, slice_index, pixel)].y);
    }
    float limit = 0.25 * float(args.batch.size.y) * pixel_size(slice, depth);
    float spread = square(transmission_roughness(m)) * clamp(behind - depth, 0.25 * limit, limit) / pixel_size(slice, depth);
    float level = min(log2(1.0 + spread), float(args.backdrop.level_count - 1u));
    uint lower = uint(level);
    vec4 color = read_blur_level(ReadVec4s(args.backdrop.levels[lower]), lower, args.batch.size, slice_index, position);
    if (level == float(lower)) return color;
    return mix(color, read_blur_level(ReadVec4s(args.backdrop.levels[lower + 1u]), lower + 1u, args.batch.size, slice_index, position),
               level - float(lower));
}

// What a transmissive surface shows of the things behind it, and of the environment where there are none.
vec3 seen_through(Stack stack, Surface s, Material m, Lobes lobes, uint slice, uvec2 pixel, float depth) {
    vec3 direction = m.thickness > 0.0 ? refract(-s.to_eye, lobes.frame[2], 1.0 / max(m.ior, 1.0)) : -s.to_eye;
    float roughness = transmission_roughness(m);
    vec4 backdrop = stack.backdrop;
    if (has_feature(FEATURE_REFRACTION) && (m.thickness > 0.0 || roughness > 0.0))
        backdrop = refracted_backdrop(s, m, direction, slice, pixel, depth);
    vec3 far = backdrop.rgb + (1.0 - backdrop.a) * environment_glossy(args.lighting.environment, direction, roughness);
    return (stack.light + stack.passed * far) * lobes.transmitted * exp(-m.absorption * m.thickness);
}

void cover(inout Stack stack, vec3 color, float coverage) {
    stack.light = mix(stack.light, color, coverage);
    stack.passed *= 1.0 - coverage;
}

// The fragments beyond the last layer have their true joint coverage, their mean base colour, and that layer's light.
void add_tail(inout Stack stack, uint slice, uvec2 pixel, float brightness) {
    vec4 sums = vec4(take_plane(MAX_LAYERS, slice, pixel), take_plane(MAX_LAYERS + 1u, slice, pixel));
    if (sums.w > 0.0) cover(stack, sums.rgb / sums.w * brightness, 1.0 - exp(-sums.w / TAIL_SCALE));
}

void add_layer(inout Stack stack, uint layer, uint slice, uvec2 pixel) {
    uint instance, id = take_plane(layer, slice, pixel).x;
    float depth;
    Surface s = surface_of_fragment(args.batch, args.batch.slices.at[slice], pixel, id, instance, depth);
    Material m = material_at(args.batch.scene, s, false);
    Lobes lobes = lobes_of(m, s.to_eye, args.lighting.environment);
    vec3 color = m.is_unlit ? unlit_color(m) : finite(light_surface(s, m, lobes, slice, pixel, 1.0));
    if (layer == MAX_LAYERS - 1u)
        add_tail(stack, slice, pixel, (luminance(color) + 0.01) / (luminance(m.base_color) + 0.01));
    if (has_feature(FEATURE_TRANSMISSION) && m.transmission > 0.0 && !m.is_unlit)
        color += finite(seen_through(stack, s, m, lobes, slice, pixel, depth));
    cover(stack, color, m.coverage);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy + uvec2(0, args.layers.first_row);
    if (pixel.x >= args.batch.size.x || gl_GlobalInvocationID.y >= args.layers.row_count) return;
    uint slice = gl_WorkGroupID.z, place = pixel_index(args.batch.size, slice, pixel), count = 0u;
    while (count < MAX_LAYERS &&
           args.layers.planes.at[layer_index(args.batch, args.layers, count, slice, pixel)].y != 0u)
        count++;
    // Without refraction the colours change in place.
    if (count == 0u && !has_feature(FEATURE_REFRACTION)) return;

    vec4 opaque = args.backdrop.levels[0].at[place];
    Stack stack = Stack(vec3(0), 1.0, opaque);
    while (count > 0u) add_layer(stack, --count, slice, pixel);
    args.colors.at[place] = vec4(stack.light + stack.passed * opaque.rgb, 1.0 - stack.passed * (1.0 - opaque.a));
}
