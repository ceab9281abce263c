#version 460
#include "cube.glsl"

layout(location = 0) out vec2 uv;
layout(location = 1) out float light;

vec2 turn(vec2 v, float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * v;
}

// From the face at +Z to one of the six, and then spinning.
vec3 place(vec3 v, int face) {
    if (face >= 3) v.yz = -v.yz;
    v = face % 3 == 0 ? v : face % 3 == 1 ? v.zxy : v.yzx;
    v.xz = turn(v.xz, args.seconds);
    v.yz = turn(v.yz, 0.5);
    return v;
}

void main() {
    const vec2 corners[6] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};
    vec2 corner = corners[gl_VertexIndex % 6];
    vec3 position = place(vec3(corner, 1), gl_VertexIndex / 6);
    uv = corner;
    light = 0.15 + 0.85 * max(dot(place(vec3(0, 0, 1), gl_VertexIndex / 6), normalize(vec3(1, 2, 2))), 0);
    gl_Position = vec4(2.4 * position.x / args.aspect, 2.4 * position.y, 0.1, 5 - position.z);
}
