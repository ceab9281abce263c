#version 460
// A shadow ray has reached its light.
#extension GL_EXT_ray_tracing : require

layout(location = 0) rayPayloadInEXT uvec4 payload;

void main() { payload.w = 1u; }
