// From samples to a finished pixel.
#ifndef TUFF_RENDER_POST_OUTPUT_GLSL
#define TUFF_RENDER_POST_OUTPUT_GLSL

#include "render/environment/environment.glsl"
#include "render/post/tonemap.glsl"
#include "render/shared/geometry.glsl"

float ground_shadow(gpu_output to, uint place) {
    return is_null(to.ground) ? 0.0 : to.ground.at[place];
}

// A sample as it counts towards its finished pixel: over the environment, if that is the background. Outside a lens's
// image there is only black.
vec4 finished_sample(gpu_batch batch, gpu_output to, uint slice_index, uvec2 pixel, vec4 color) {
    if (to.shows_environment == 0u || color.a == 1.0) return color;
    gpu_slice slice = batch.slices.at[slice_index];
    vec3 direction = ray_direction(slice, pixel);
    if (direction == vec3(0)) return vec4(color.rgb, 1);
    float uncovered = (1.0 - color.a) *
                      (1.0 - ground_shadow(to, pixel_index(batch.size, slice.view - batch.slices.at[0].view, pixel)));
    return vec4(color.rgb + uncovered * environment_radiance(batch.views.at[slice.view].environment, direction), 1);
}

// A background colour is laid under the picture after tone mapping, so glass before it has to show the light that tone
// mapping turns into that colour. `transmittance` is the glass's.
vec3 background_through_glass(gpu_output to, vec3 transmittance) {
    vec3 wanted = to.background.rgb * transmittance;
    return (to.format == OUTPUT_SRGB ? inverse_tonemap(to.tonemap, wanted) : wanted) / to.exposure;
}

void write_output(gpu_output to, uint place, vec4 color) {
    bool is_srgb = to.format == OUTPUT_SRGB;
    color.rgb *= to.exposure;
    if (is_srgb) color.rgb = color.a > 0.0 ? tonemap(to.tonemap, color.rgb / color.a) * color.a : vec3(0);
    color.a += (1.0 - color.a) * ground_shadow(to, place);
    if (to.background.a > 0.0 || to.is_opaque != 0u) color = vec4(color.rgb + (1.0 - color.a) * to.background.rgb, 1);
    if (is_srgb)
        Words(to.target).at[place] = color.a > 0.0 ? packUnorm4x8(vec4(encode_srgb(color.rgb / color.a), color.a)) : 0u;
    else
        to.target.at[place] = color;
}

#endif
