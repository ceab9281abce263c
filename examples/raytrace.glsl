#extension GL_EXT_ray_tracing : require
#include <tuff.glsl>

TUFF_POINTER(Vertices, vec3);
TUFF_POINTER(Triangles, uvec3);
TUFF_POINTER(Floats, float);

struct Args {
    uint64_t scene;
    Vertices vertices;
    Triangles triangles;
    Floats brightness;
};
TUFF_ARGS(Args);

struct Hit {
    vec3 normal;
    float distance;
};
