#version 460
#include "raytrace.glsl"

layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
    uvec3 corners = args.triangles.at[gl_PrimitiveID];
    vec3 a = args.vertices.at[corners.x], b = args.vertices.at[corners.y], c = args.vertices.at[corners.z];
    hit = Hit(normalize(cross(b - a, c - a) * mat3(gl_WorldToObjectEXT)), gl_HitTEXT);
}
