#version 460
layout(local_size_x = 6) in;
layout(set = 0, binding = 0, r32ui) uniform writeonly uimageCube cube;

void main() {
    imageStore(cube, ivec3(0, 0, gl_LocalInvocationIndex), uvec4(10 + gl_LocalInvocationIndex));
}
