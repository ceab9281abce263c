// A rectangle of two counter-clockwise triangles, which each instance, draw and view moves to the right.
#include <tuff.glsl>

struct ShapeArgs {
    vec4 color;
    vec2 low, high;
    float depth, step;
};
TUFF_ARGS(ShapeArgs);

vec4 corner(uint index, uint steps) {
    const vec2 corners[6] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0, 1}, {1, 0}};
    return vec4(mix(args.low, args.high, corners[index % 6]) + vec2(steps * args.step, 0), args.depth, 1);
}
