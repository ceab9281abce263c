#version 460
// Reads signed integers, and declares more than it uses.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Result {
    int result;
};
layout(binding = 1) uniform isampler2D integers;
layout(binding = 2) uniform sampler2D never_used;
layout(push_constant) uniform NeverRead {
    int never_read;
};

void main() {
    result = texelFetch(integers, ivec2(0), 0).r;
}
