#version 460
// A shadow ray has reached its light.
#extension GL_EXT_ray_tracing : require
#include "render/trace/payload.glsl"

layout(location = 0) rayPayloadInEXT Payload payload;

void main() { payload.words.w = 1u; }
