#version 460
// Covers just the pixel numbered `index` of a 512x256 target.
#include "work.glsl"
layout(location = 0) flat out uvec3 data;

void main() {
    vec2 pixel = vec2(work.index % 512, work.index / 512) + 1.4 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(pixel.x / 256 - 1, 1 - pixel.y / 128, 0, 1);
    data = uvec3(work.texture, work.seed & 255, work.index & 255);
}
