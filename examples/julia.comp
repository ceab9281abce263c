#version 460
#include <tuff.glsl>

layout(local_size_x = 16, local_size_y = 16) in;

TUFF_POINTER(Pixels, uint);
struct Julia {
    Pixels pixels; // RGBA8
    uvec2 size;
    vec2 c;
};
TUFF_ARGS(Julia);

const int MOST_STEPS = 256;

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(pixel, args.size))) return;

    vec2 z = (vec2(pixel) + 0.5 - 0.5 * vec2(args.size)) * (2.0 / float(args.size.y)) * vec2(1, -1), c = args.c;
    int steps = 0;
    for (; steps < MOST_STEPS && dot(z, z) < 256.0; steps++) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;

    // Points that stay are black. For the others, how far they overshot smooths the bands between counts.
    vec3 color = vec3(0);
    if (steps < MOST_STEPS) {
        float t = sqrt(max(float(steps) + 3.0 - log2(log2(dot(z, z))), 0.0) / float(MOST_STEPS));
        color = (0.55 + 0.45 * cos(vec3(2.2, 2.7, 3.4) + 6.0 * t)) * min(0.15 + 2.5 * t, 1.0);
    }
    args.pixels.at[pixel.y * args.size.x + pixel.x] = packUnorm4x8(vec4(color, 1));
}
