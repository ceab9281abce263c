#version 460
// Puts the denoised light and the plain colours together. With VARIANT 1 the light is still divided by the albedo.
#include "render/denoise/filter.glsl"

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel)) return;
    uint place = place_of(pixel);
    vec3 albedo = albedo_at(place), light = max(args.source.at[place].rgb, 0.0) * (VARIANT == 1u ? albedo : vec3(1));
    args.target.at[place] = args.pixels.planes[PLANE_PLAIN].at[place] + vec4(is_lit(albedo) ? light : vec3(0), 0);
}
