#version 460
#include <tuff.glsl>

layout(local_size_x = 64) in;

TUFF_POINTER(Floats, float);
struct Square {
    Floats results;
    uint count;
};
TUFF_ARGS(Square);

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < args.count) args.results.at[i] = float(i) * float(i);
}
