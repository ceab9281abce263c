// The structs of probes.h.
#include <tuff.glsl>

struct Ray {
    vec3 origin;
    uint flags, ignored_mask, hit_offset, hit_stride, miss;
};

struct Hit {
    float distance;
    uint shader, instance, custom_index, geometry, primitive, is_front, any_hits;
    vec2 weights;
};

TUFF_POINTER(Rays, Ray);
TUFF_POINTER(Hits, Hit);

struct Args {
    uint64_t scene;
    Rays rays;
    Hits hits;
    uint texture;
};
TUFF_ARGS(Args);

const uint SHADER_NONE = 0, SHADER_HIT = 1, SHADER_MISS = 2;
const vec3 DOWN = vec3(0, 0, -1);
