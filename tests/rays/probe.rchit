#version 460
#extension GL_EXT_ray_tracing : require
#include "probe.glsl"

layout(constant_id = 0) const uint shader = SHADER_HIT;
layout(location = 0) rayPayloadInEXT Hit hit;
hitAttributeEXT vec2 weights;

void main() {
    hit = Hit(gl_HitTEXT, shader, gl_InstanceID, gl_InstanceCustomIndexEXT, gl_GeometryIndexEXT, gl_PrimitiveID,
              uint(gl_HitKindEXT == gl_HitKindFrontFacingTriangleEXT), hit.any_hits, weights);
}
