#version 460
#extension GL_EXT_ray_tracing : require
#include "render/trace/payload.glsl"

layout(location = 0) rayPayloadInEXT Payload payload;
hitAttributeEXT vec2 barycentrics;

void main() {
    payload.words = uvec4(gl_InstanceCustomIndexEXT + gl_GeometryIndexEXT + 1, gl_PrimitiveID, floatBitsToUint(barycentrics));
    payload.distance = gl_HitTEXT;
}
