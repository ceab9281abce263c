#version 460
// Camera rays pass partly covered surfaces at random, which leaves noise in the guides and in alpha. This blurs the
// picture a little among the pixels where they have, so nothing spreads past such a surface's outline.
#include "render/denoise/filter.glsl"

float noisiness(uint place) {
    float samples = samples_at(place);
    return saturate(128.0 * args.pixels.planes[PLANE_ALBEDO].at[place].w / square(samples));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel)) return;
    uint place = place_of(pixel);
    vec4 own = args.source.of[0].at[place], change = vec4(0);
    float own_noisiness = noisiness(place);
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 offset = neighbor(i);
        uint other = nearest_place(pixel + offset);
        // Two pixels weigh each other alike, so the mean stays.
        float weight = min(own_noisiness, noisiness(other)) / float(4 << abs(offset.x) + abs(offset.y));
        change += weight * (args.source.of[0].at[other] - own);
    }
    args.target.of[0].at[place] = own + change;
}
