#version 460
#include "words.glsl"

void main() {
    move_word(uint(gl_FragCoord.y) * 64 + uint(gl_FragCoord.x));
}
