#version 460
#extension GL_EXT_ray_tracing : require

layout(location = 0) rayPayloadInEXT uvec4 payload;
hitAttributeEXT vec2 barycentrics;

void main() {
    payload = uvec4(gl_InstanceCustomIndexEXT + gl_GeometryIndexEXT + 1, gl_PrimitiveID, floatBitsToUint(barycentrics));
}
