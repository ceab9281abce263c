#version 460
#extension GL_EXT_ray_tracing : require
#include "probe.glsl"

layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
    hit.shader = SHADER_MISS;
}
