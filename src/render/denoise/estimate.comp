#version 460
// Divides the light by the albedo, so that textures stay sharp, and estimates its variance: from the pixel's own
// samples if they are enough, and from its neighbours too if not (Schied et al. 2017).
#include "render/denoise/filter.glsl"

const float ENOUGH_SAMPLES = 8.0;

// The mean and the mean square of the luminance, in units of the albedo.
vec2 moments_at(uint place) {
    vec4 light = args.pixels.planes[PLANE_LIGHT].at[place];
    float albedo = max(luminance(albedo_at(place)), 1e-8);
    return vec2(luminance(light.rgb) / albedo, light.w / square(albedo));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel)) return;
    uint place = place_of(pixel);
    vec4 estimate = vec4(0), own = geometry_at(place);
    if (is_lit(albedo_at(place))) {
        float samples = is_null(args.weights) ? args.weight : args.weights.at[place];
        vec3 moments = vec3(moments_at(place), 1);
        for (int i = 0; i < 25 && samples < ENOUGH_SAMPLES; i++) {
            ivec2 offset = ivec2(i % 5, i / 5) - 2;
            if (offset == ivec2(0) || !is_inside(pixel + offset)) continue;
            uint other = place_of(pixel + offset);
            moments += likeness(own, geometry_at(other), length(vec2(offset))) * vec3(moments_at(other), 1);
        }
        moments /= moments.z;
        estimate = vec4(args.pixels.planes[PLANE_LIGHT].at[place].rgb / albedo_at(place), clamp(moments.y - square(moments.x), 0.0, 1e30) / samples);
    }
    args.target.at[place] = estimate;
}
