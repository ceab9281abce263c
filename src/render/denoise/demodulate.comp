#version 460
// Divides each signal by what it would be without shadows and bounces, so that textures and highlights stay sharp
// (Heitz, Hill and McGuire 2018). Its variance is that of the pixel's own samples, or FARTHEST if they are too few.
#include "render/denoise/filter.glsl"

const float ENOUGH_SAMPLES = 4.0;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel)) return;
    uint place = place_of(pixel);
    vec4 mean = args.pixels.planes[PLANE_NORMAL].at[place];
    gpu_slice slice = OWN_VIEW.slice;
    vec3 normal = linear_part(slice.rows) * unit_or(mean.xyz, vec3(0));
    float depth = mean.w / max(args.pixels.planes[PLANE_MOTION].at[place].w, 1e-8);
    vec3 position = unproject(slice, vec2(pixel) + 0.5, depth);
    if (has_lens(slice))
        position = depth * lens_unproject(OWN_VIEW.lens, (vec2(pixel) + 0.5 - slice.center) / slice.focal);
    // The top byte makes the word an ordinary float.
    args.geometry.at[place] = vec4(position, uintBitsToFloat(packSnorm4x8(vec4(normal, 0.5))));

    float samples = samples_at(place);
    FOR_EACH_SIGNAL(signal) {
        vec4 light = args.pixels.planes[signal == 0u ? PLANE_LIGHT : PLANE_LAMPS].at[place];
        vec3 divisor = modulation(signal, place);
        float variance = own_variance(signal, place);
        args.target.of[signal].at[place] =
            smallest(divisor) > 1e-20
                ? vec4(light.rgb / divisor, samples >= ENOUGH_SAMPLES ? min(variance, 1e30) : FARTHEST)
                : vec4(0, 0, 0, UNLIT);
    }
}
