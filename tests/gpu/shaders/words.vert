#version 460
#include "words.glsl"

void main() {
    move_word(gl_VertexIndex);
    gl_Position = vec4(2, 2, 0, 1);
    gl_PointSize = 1;
}
