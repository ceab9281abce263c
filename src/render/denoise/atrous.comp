#version 460
// One pass of the edge-stopping a-trous filter. Differences that the noise cannot explain are kept.
#include "render/denoise/filter.glsl"

const float DEVIATIONS = 4.0;

float deviation_around(ivec2 pixel) {
    float sum = 0.0;
    for (int i = 0; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        uint place = place_of(clamp(pixel + offset, ivec2(0), ivec2(args.batch.size) - 1));
        sum += args.source.at[place].w / float(4 << abs(offset.x) + abs(offset.y));
    }
    return sqrt(sum);
}

void main() {
    const vec3 SPLINE = vec3(1.0, 2.0 / 3.0, 1.0 / 6.0);
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel)) return;
    uint place = place_of(pixel);
    vec4 own = geometry_at(place), center = args.source.at[place], sum = center;
    float total = 1.0, tolerance = DEVIATIONS * deviation_around(pixel);
    for (int i = 0; i < 25 && tolerance > 0.0 && own.xyz != vec3(0); i++) {
        ivec2 offset = ivec2(i % 5, i / 5) - 2, at = pixel + offset * args.step;
        if (offset == ivec2(0) || !is_inside(at)) continue;
        vec4 other = args.source.at[place_of(at)];
        // With the larger of the two variances, a bright outlier gives its neighbours what it loses itself.
        float weight = SPLINE[abs(offset.x)] * SPLINE[abs(offset.y)] * likeness(own, geometry_at(place_of(at)), length(vec2(at - pixel))) *
                       exp(-abs(luminance(other.rgb - center.rgb)) / max(tolerance, DEVIATIONS * sqrt(other.w)));
        sum += other * vec4(vec3(weight), square(weight));
        total += weight;
    }
    args.target.at[place] = sum / vec4(vec3(total), square(total));
}
