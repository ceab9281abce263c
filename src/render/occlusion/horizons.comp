#version 460
// Ambient occlusion from the depths of each view's first sample. A pixel looks along four directions of its tangent
// plane for the highest horizon; a 4x4 block of pixels covers 64 directions between them.
#include "render/shared/geometry.glsl"

TUFF_ARGS(gpu_occlusion_args);
layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

const int DIRECTIONS = 4, STEPS = 4;
const float REACH = 0.12; // of the image, so that it suits a scene of any scale
const float FLAT_SINE = 0.1;  // lower horizons are facets and rounding

float depth_at(uint slice, ivec2 pixel) {
    if (any(greaterThanEqual(uvec2(pixel), args.batch.size))) return FARTHEST;
    return key_depth(args.visibility.at[pixel_index(args.batch.size, slice, uvec2(pixel))].y);
}

// One pixel along the surface, on the side where the next two pixels continue it best.
vec3 surface_step(gpu_slice slice, uint slice_index, ivec2 pixel, vec3 position, ivec2 axis) {
    vec4 depths = vec4(depth_at(slice_index, pixel + axis), depth_at(slice_index, pixel - axis),
                       depth_at(slice_index, pixel + 2 * axis), depth_at(slice_index, pixel - 2 * axis));
    depths = min(depths, 1e30);
    vec2 bends = abs(2.0 * depths.xy - depths.zw - position.z);
    bool ahead = bends.x <= bends.y;
    float depth = ahead ? depths.x : depths.y;
    vec3 next = unproject(slice, vec2(ahead ? pixel + axis : pixel - axis) + 0.5, depth < 1e30 ? depth : position.z);
    return ahead ? next - position : position - next;
}

float open_share(uint slice_index, ivec2 pixel, float depth) {
    gpu_slice slice = args.batch.slices.at[slice_index];
    vec3 position = unproject(slice, vec2(pixel) + 0.5, depth);
    mat3 frame = basis_around(unit_or(cross(surface_step(slice, slice_index, pixel, position, ivec2(0, 1)),
                                            surface_step(slice, slice_index, pixel, position, ivec2(1, 0))),
                                      vec3(0, 0, -1)));
    float texel = pixel_size(slice, depth);
    float reach = REACH * float(max(args.batch.size.x, args.batch.size.y)) * texel;
    // Where a float cannot tell the depths of neighbours apart, the normal is noise.
    if (texel < 4e-6 * depth) return 1.0;

    uint cell = uint((pixel.y & 3) << 2 | pixel.x & 3);
    float turn = (float(cell) + 0.5) / 16.0, offset = (float(bitfieldReverse(cell) >> 28) + 0.5) / 16.0, hidden = 0.0;
    for (int i = 0; i < DIRECTIONS; i++) {
        vec3 along = frame * vec3(unit_circle((float(i) + turn) / float(DIRECTIONS)), 0);
        float highest = 0.0;
        for (int step = 0; step < STEPS; step++) {
            float share = (float(step) + fract(offset + 0.25 * float(i))) / float(STEPS);
            vec4 p = project(slice, position + along * (texel + reach * square(share)));
            if (p.w <= 0.0) break;
            ivec2 at = ivec2(floor(clamp(p.xy / p.w, -1.0, 65536.0)));
            float other_depth = depth_at(slice_index, at);
            if (other_depth == FARTHEST || at == pixel) continue;
            vec3 to_other = (unproject(slice, vec2(at) + 0.5, other_depth) - position) / reach;
            float sine = saturate((dot(to_other, frame[2]) * inversesqrt(dot(to_other, to_other)) - FLAT_SINE) / (1.0 - FLAT_SINE));
            // A horizon hides the square of its sine, with cosine weighting. Far things may be floating in front.
            highest = max(highest, square(sine) * saturate(2.0 - length(to_other)));
        }
        hidden += highest;
    }
    return 1.0 - hidden / float(DIRECTIONS);
}

void main() {
    uvec3 pixel = gl_GlobalInvocationID;
    if (any(greaterThanEqual(pixel.xy, args.batch.size))) return;
    uint slice = pixel.z * args.batch.samples;
    float depth = depth_at(slice, ivec2(pixel.xy)), open = 1.0;
    if (depth < FARTHEST) open = open_share(slice, ivec2(pixel.xy), depth);
    args.noisy.at[pixel_index(args.batch.size, pixel.z, pixel.xy)] = vec2(open, depth);
}
