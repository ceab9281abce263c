#version 460
// One pass of the edge-stopping a-trous filter (Schied et al. 2017). Differences that the noise cannot explain are
// kept, in hue as in brightness.
#include "render/denoise/filter.glsl"

const float DEVIATIONS = 3.0;

void main() {
    const vec3 SPLINE = vec3(1.0, 2.0 / 3.0, 1.0 / 6.0);
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel)) return;
    uint place = place_of(pixel);
    vec4 centers[2], sums[2];
    vec3 channels[2];
    float totals[2] = {1.0, 1.0};
    bool is_lit = false;
    FOR_EACH_SIGNAL(signal) {
        centers[signal] = sums[signal] = args.source.of[signal].at[place];
        channels[signal] = channel_weights(signal, place);
        is_lit = is_lit || centers[signal].w > 0.0;
    }
    Geometry own = geometry_at(place);
    float texel = texel_at(own);
    for (int y = -2; y <= 2 && is_lit; y++) {
        [[unroll]] for (int x = -2; x <= 2; x++) {
            ivec2 at = pixel + ivec2(x, y) * args.step;
            uint other = nearest_place(at);
            float spline = is_inside(at) && at != pixel ? SPLINE[abs(x)] * (y == 0        ? SPLINE[0]
                                                                            : abs(y) == 1 ? SPLINE[1]
                                                                                          : SPLINE[2])
                                                        : 0.0;
            float likeness = log_likeness(own, geometry_at(other), texel);
            FOR_EACH_SIGNAL(signal) {
                // Two pixels weigh each other alike, so that a bright one gives its neighbours what it loses itself.
                vec4 value = args.source.of[signal].at[other], center = centers[signal];
                float gap =
                    dot(channels[signal], abs(value.rgb - center.rgb)) * inversesqrt(max(value.w + center.w, 1e-36));
                float weight = min(value.w, center.w) >= 0.0 ? spline * exp(likeness - gap / DEVIATIONS) : 0.0;
                sums[signal] += value * vec4(vec3(weight), square(weight));
                totals[signal] += weight;
            }
        }
    }
    FOR_EACH_SIGNAL(signal)
    args.target.of[signal].at[place] = sums[signal] / vec4(vec3(totals[signal]), square(totals[signal]));
}
