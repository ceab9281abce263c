#version 460
// Divides the light by the albedo, so that textures stay sharp, and estimates its variance: from the pixel's own
// samples if they are enough, and from its neighbours if not (Schied et al. 2017).
#include "render/denoise/filter.glsl"

const float ENOUGH_SAMPLES = 4.0;

// The mean and the mean square of the luminance, in units of the albedo.
vec2 moments_at(uint place) {
    vec4 light = args.pixels.planes[PLANE_LIGHT].at[place];
    float albedo = max(luminance(albedo_at(place)), 1e-8);
    return vec2(luminance(light.rgb) / albedo, light.w / square(albedo));
}

// From second differences, so that a smooth falloff does not count as noise.
float variance_among_neighbors(ivec2 pixel, float mean) {
    const ivec2 AXES[4] = {ivec2(1, 0), ivec2(0, 1), ivec2(1, 1), ivec2(1, -1)};
    vec4 own = geometry_at(place_of(pixel));
    vec2 sum = vec2(0, 1e-6);
    for (int i = 0; i < 4; i++) {
        if (!is_inside(pixel + AXES[i]) || !is_inside(pixel - AXES[i])) continue;
        uint ahead = place_of(pixel + AXES[i]), behind = place_of(pixel - AXES[i]);
        float weight = likeness(own, geometry_at(ahead), 1.5) * likeness(own, geometry_at(behind), 1.5);
        sum += weight * vec2(square(min(abs(moments_at(ahead).x + moments_at(behind).x - 2.0 * mean), 1e15)) / 6.0, 1);
    }
    return sum.x / sum.y;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel)) return;
    uint place = place_of(pixel);
    vec4 estimate = vec4(0);
    if (is_lit(albedo_at(place))) {
        float samples = is_null(args.weights) ? args.weight : args.weights.at[place];
        vec2 moments = moments_at(place);
        float variance = samples >= ENOUGH_SAMPLES ? (moments.y - square(moments.x)) / (samples - 1.0)
                                                   : variance_among_neighbors(pixel, moments.x);
        estimate = vec4(args.pixels.planes[PLANE_LIGHT].at[place].rgb / albedo_at(place), clamp(variance, 0.0, 1e30));
    }
    args.target.at[place] = estimate;
}
