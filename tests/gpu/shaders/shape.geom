#version 460
#include "shape.glsl"
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

void main() {
    for (uint i = 0; i < 4; i++) {
        gl_Position = corner(i, 1);
        EmitVertex();
    }
}
