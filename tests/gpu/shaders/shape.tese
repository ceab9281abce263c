#version 460
#include "shape.glsl"
layout(quads) in;

void main() {
    gl_Position = mix(corner(0, 2), corner(3, 2), vec4(gl_TessCoord.xy, 0, 0));
}
