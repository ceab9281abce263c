#version 460
// Turns the renderer's colour, or an AOV, into sRGB for the window.
#include <tuff.glsl>

TUFF_POINTER(Words, uint);
TUFF_POINTER(Floats, float);
TUFF_POINTER(Vectors, vec3);

struct Args {
    uint64_t values;
    uvec2 size;
    uint aov;
    vec3 low;
    float span;
};
TUFF_ARGS(Args);

// The values of tuff_aov. The others are ids.
layout(constant_id = 0) const uint DEPTH = 0;
layout(constant_id = 1) const uint NORMAL = 0;
layout(constant_id = 2) const uint ALBEDO = 0;
layout(constant_id = 3) const uint POSITION = 0;
layout(constant_id = 4) const uint COLOR = 0;

const vec3 BACKDROP = vec3(48.0 / 255.0);

layout(location = 0) out vec4 shown;

vec4 look_of(uint place) {
    if (args.aov == COLOR) return unpackUnorm4x8(Words(args.values).at[place]);
    if (args.aov == DEPTH) {
        float depth = Floats(args.values).at[place];
        return vec4(vec3(mix(1.0, 0.25, clamp((depth - args.low.x) / args.span, 0.0, 1.0))), depth != 0.0);
    }
    if (args.aov == NORMAL || args.aov == ALBEDO || args.aov == POSITION) {
        vec3 v = Vectors(args.values).at[place];
        vec3 srgb = mix(1.055 * pow(max(v, 0.0), vec3(1.0 / 2.4)) - 0.055, 12.92 * v, lessThan(v, vec3(0.0031308)));
        vec3 color = args.aov == NORMAL ? v * 0.5 + 0.5 : args.aov == ALBEDO ? srgb : (v - args.low) / args.span;
        return vec4(color, v != vec3(0));
    }
    // Steps of the golden ratio keep neighbouring ids far apart in hue.
    uint id = Words(args.values).at[place];
    float hue = float(id * 2654435769u) / 4294967296.0;
    return vec4(0.6 + 0.4 * cos(6.2831853 * (hue + vec3(0, 1, 2) / 3.0)), id != 0u);
}

void main() {
    // While the window is being resized, it can be larger than the picture.
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    vec4 look = all(lessThan(pixel, args.size)) ? look_of(pixel.y * args.size.x + pixel.x) : vec4(0);
    shown = vec4(mix(BACKDROP, look.rgb, look.a), 1);
}
