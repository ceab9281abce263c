// The arguments of each draw and dispatch (gpu_work_args), through a pointer or, with SDL, in a uniform slot.

#ifndef SDL_SET
#include <tuff.glsl>
#extension GL_EXT_buffer_reference_uvec2 : require
#endif

struct Work {
    uint index, texture, seed, spare;
    uvec2 address;
};
#ifdef SDL_SET
layout(set = SDL_SET, binding = 0) uniform Slot {
    Work work;
};
#else
TUFF_POINTER(Words, uint);
TUFF_ARGS(Work);
#define work args
#endif
