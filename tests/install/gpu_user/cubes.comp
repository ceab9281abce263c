#version 460
#include <tuff.glsl>

layout(local_size_x = 64) in;

TUFF_POINTER(Words, uint);
TUFF_ARGS(Words);

void main() {
    uint i = gl_GlobalInvocationID.x;
    args.at[i] = i * i * i;
}
