#version 460
// Puts the denoised light and the plain colours together.
#include "render/denoise/filter.glsl"

// Where filtering has changed a neighbourhood by more than its noise, it has blurred detail. That much of the
// unfiltered signal comes back, which is James and Stein's estimator.
vec3 checked(uint signal, ivec2 pixel) {
    vec3 channels = channel_weights(signal, place_of(pixel));
    float noise = 0.0, change = 1e-36;
    [[unroll]] for (int i = 0; i < 9; i++) {
        uint place = nearest_place(pixel + neighbor(i));
        vec4 noisy = args.noisy.of[signal].at[place];
        noise += max(noisy.w, 0.0);
        change += square(min(dot(channels, abs(noisy.rgb - args.source.of[signal].at[place].rgb)), 1e15));
    }
    uint place = place_of(pixel);
    vec3 noisy = args.noisy.of[signal].at[place].rgb, filtered = args.source.of[signal].at[place].rgb;
    float kept = saturate(2.0 * noise / change);
    // With many samples a pixel knows its own error, and its neighbours must not move it by much more.
    if (samples_at(place) >= float(MANY_SAMPLES))
        kept = min(kept, 1.5 * sqrt(own_variance(signal, place)) / max(dot(channels, abs(filtered - noisy)), 1e-30));
    return mix(noisy, filtered, kept);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel)) return;
    uint place = place_of(pixel);
    vec3 light = vec3(0);
    if (has_feature(DENOISE_FILTERED)) {
        FOR_EACH_SIGNAL(signal) light += checked(signal, pixel) * modulation(signal, place);
    } else if (smallest(modulation(0u, place)) > 1e-8) {
        // Every lit sample leaves some albedo, so a pixel with none has no light.
        light = max(args.source.of[0].at[place].rgb, 0.0);
    }
    args.target.of[0].at[place] = args.pixels.planes[PLANE_PLAIN].at[place] + vec4(light, 0);
}
