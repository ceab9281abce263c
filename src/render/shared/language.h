// Lets C and GLSL read the same declarations. GLSL's scalar layout is C's, which a test checks on the SPIR-V.
#ifndef TUFF_RENDER_SHARED_LANGUAGE_H
#define TUFF_RENDER_SHARED_LANGUAGE_H

#ifdef VULKAN

#include <tuff.glsl>

#define SHARED_STRUCT(name) struct name
#define SHARED_POINTER(Name, Type, alignment) TUFF_POINTER_ALIGNED(Name, Type, alignment)
#define SHARED_READ_POINTER(Name, Type, alignment) readonly restrict TUFF_POINTER_ALIGNED(Name, Type, alignment)

// Every pipeline is specialised by this one word; each pass gives its bits a meaning.
layout(constant_id = 0) const uint VARIANT = 0;

// TUFF_ARGS for a compute shader. Values in a uniform buffer take no loads or registers, which makes shading a tenth
// faster than through a pointer.
#define KERNEL_ARGS(Type)                                                                                              \
    layout(set = 0, binding = 0, scalar) uniform KernelArgs {                                                          \
        Type value;                                                                                                    \
    }                                                                                                                  \
    tuff_args

const float PI = 3.14159265;
const float FARTHEST = 3e38;

#else

#include <tuff/gpu.h>

typedef uint32_t uint;
typedef uint32_t uvec2[2], uvec3[3], uvec4[4];
typedef int32_t ivec2[2];
typedef float vec2[2], vec3[3], vec4[4];

#define SHARED_STRUCT(name)                                                                                            \
    typedef struct name name;                                                                                          \
    struct name
#define SHARED_POINTER(Name, Type, alignment) typedef tuff_address Name
#define SHARED_READ_POINTER(Name, Type, alignment) typedef tuff_address Name

#endif

SHARED_POINTER(Words, uint, 4);
SHARED_POINTER(WordPairs, uvec2, 8);
SHARED_POINTER(WordQuads, uvec4, 16);
SHARED_POINTER(Floats, float, 4);
SHARED_POINTER(Vec2s, vec2, 8);
SHARED_POINTER(Vec3s, vec3, 4);
SHARED_POINTER(Vec4s, vec4, 16);
SHARED_READ_POINTER(ReadWords, uint, 4);
SHARED_READ_POINTER(ReadWordPairs, uvec2, 8);
SHARED_READ_POINTER(ReadWordQuads, uvec4, 16);
SHARED_READ_POINTER(ReadFloats, float, 4);
SHARED_READ_POINTER(ReadVec2s, vec2, 8);
SHARED_READ_POINTER(ReadVec3s, vec3, 4);
SHARED_READ_POINTER(ReadVec4s, vec4, 16);

// Kernels run in groups of GROUP_SIZE threads: a row, or a square of pixels.
#define GROUP_SIZE 64u
#define GROUP_SIDE 8u
#define TALL_GROUP 32u // rows in a group of record_pixels, since launching groups can take longer than a light kernel
#define WIDE_GROUP 32u // pixels in a row, for a kernel that may write to the host

// Long rows are spread over at most this many groups, each looping. Launching a group costs more than a loop's turn.
#define MAX_GROUPS 32768u
#define MAX_CPU_GROUPS 512u

#define NO_INDEX 0xffffffffu

// A double as the sum of two floats. The difference of two nearby points keeps a float's precision, however far out.
SHARED_STRUCT(gpu_far_point) {
    vec3 high, low;
};

SHARED_STRUCT(gpu_clear_args) {
    WordQuads target;
    ReadWordQuads source; // null for zeros
    uint count, unused[3];
};

#endif
