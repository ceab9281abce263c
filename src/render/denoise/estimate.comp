#version 460
// Stops fireflies, and estimates each signal's variance. The spread of a pixel's samples overstates it, since they are
// stratified, and so do the differences between neighbours, which include detail. The smaller of the two is taken.
#include "render/denoise/filter.glsl"

void estimate(uint signal, ivec2 pixel) {
    uint place = place_of(pixel);
    vec4 center = args.source.of[signal].at[place];
    if (center.w == UNLIT) {
        args.noisy.of[signal].at[place] = center;
        return;
    }
    Geometry own = geometry_at(place);
    vec3 channels = channel_weights(signal, place), brightest = vec3(-1);
    float texel = texel_at(own), brightness = dot(channels, center.rgb);
    float values[9], weights[9];
    vec2 by_samples = vec2(0);
    [[unroll]] for (int i = 0; i < 9; i++) {
        uint other = nearest_place(pixel + neighbor(i));
        vec4 value = args.source.of[signal].at[other];
        bool counts = value.w != UNLIT && is_inside(pixel + neighbor(i));
        values[i] = dot(channels, value.rgb);
        weights[i] = counts ? exp(log_likeness(own, geometry_at(other), texel)) : 0.0;
        by_samples += weights[i] * (i == 4 ? 3.0 : 1.0) * vec2(min(value.w, 1e36), 1);
        if (counts && i != 4) brightest = max(brightest, value.rgb);
    }
    // Second differences, so that a smooth falloff does not count as noise: through the centre, and along the sides.
    const ivec3 LINES[8] = {ivec3(0, 4, 8), ivec3(1, 4, 7), ivec3(2, 4, 6), ivec3(3, 4, 5),
                            ivec3(0, 1, 2), ivec3(6, 7, 8), ivec3(0, 3, 6), ivec3(2, 5, 8)};
    vec2 by_neighbors = vec2(square(min(brightness, 1e15)), 1) * 1e-4;
    [[unroll]] for (int i = 0; i < 8; i++) {
        ivec3 line = LINES[i];
        float bend = min(abs(values[line.x] + values[line.z] - 2.0 * values[line.y]), 1e15);
        by_neighbors += weights[line.x] * weights[line.y] * weights[line.z] * vec2(square(bend) / 6.0, 1);
    }
    // What stands far above its neighbours stays only as far as its own samples vouch for it.
    float vouched = 1.0 - 2.0 * sqrt(center.w) / max(brightness, 1e-18);
    if (signal == 0u && brightest.r >= 0.0) center.rgb = min(center.rgb, max(2.0 * brightest, vouched * center.rgb));
    // With many samples both mostly measure detail, because stratified samples converge faster than independent ones.
    float samples = samples_at(place);
    float trust = pow(max(samples / 4.0, 1.0), -0.3) / (1.0 + square(samples / 96.0));
    args.noisy.of[signal].at[place] =
        vec4(center.rgb, trust * min(by_samples.x / by_samples.y, by_neighbors.x / by_neighbors.y));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (is_inside(pixel)) FOR_EACH_SIGNAL(signal) estimate(signal, pixel);
}
