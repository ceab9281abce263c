#version 460
#include "words.glsl"
layout(local_size_x = 64) in;
layout(constant_id = 1) const uint SHIFT = 0;

void main() {
    move_word(gl_GlobalInvocationID.x + SHIFT);
}
