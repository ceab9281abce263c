#version 460
// Stands for an emulator's material: the constant picks the operations, so each value compiles to different code.
#include <tuff.glsl>
layout(constant_id = 0) const uint RECIPE = 0;
layout(location = 0) flat in uvec3 data;
layout(location = 0) out vec4 color;

vec4 stage(vec4 value, uint choice, uint number) {
    vec4 texel = texture(tuff_sampler_2d(data.x, 0), value.xy + number);
    if (choice == 0) return mix(value, texel, sin(value.w));
    if (choice == 1) return value * texel + cos(value.yzwx);
    if (choice == 2) return vec4(reflect(value.xyz, normalize(texel.xyz)), texel.w);
    return pow(abs(value), texel.wzyx) - 0.5;
}

void main() {
    vec4 value = gl_FragCoord;
    value = stage(value, RECIPE & 3, 0);
    value = stage(value, RECIPE >> 2 & 3, 1);
    value = stage(value, RECIPE >> 4 & 3, 2);
    value = stage(value, RECIPE >> 6 & 3, 3);
    value = stage(value, RECIPE >> 8 & 3, 4);
    color = vec4(vec2(RECIPE & 255, RECIPE >> 8) / 255, fract(dot(value, value)), 1);
}
