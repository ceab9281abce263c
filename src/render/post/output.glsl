// From samples to a finished pixel.
#ifndef TUFF_RENDER_OUTPUT_GLSL
#define TUFF_RENDER_OUTPUT_GLSL

#include "render/environment/environment.glsl"
#include "render/post/tonemap.glsl"
#include "render/shared/geometry.glsl"

vec4 over_environment(gpu_environment environment, gpu_slice slice, uvec2 pixel, vec4 color) {
    return vec4(color.rgb + (1.0 - color.a) * environment_radiance(environment, ray_direction(slice, vec2(pixel) + 0.5)), 1);
}

void write_output(gpu_output to, uint place, vec4 color) {
    bool is_srgb = to.format == OUTPUT_SRGB;
    color.rgb *= to.exposure;
    if (is_srgb) color.rgb = color.a > 0.0 ? tonemap(to.tonemap, color.rgb / color.a) * color.a : vec3(0);
    if (to.background.a > 0.0) color = vec4(color.rgb + (1.0 - color.a) * to.background.rgb, 1);
    if (is_srgb) Words(to.target).at[place] = color.a > 0.0 ? packUnorm4x8(vec4(encode_srgb(color.rgb / color.a), color.a)) : 0u;
    else to.target.at[place] = color;
}

#endif
