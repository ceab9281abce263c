// The arguments of forward mode's draws. What all of them share is a uniform buffer, for the same reason as
// KERNEL_ARGS.
#ifndef TUFF_RENDER_FORWARD_ARGS_GLSL
#define TUFF_RENDER_FORWARD_ARGS_GLSL

#include "render/shade/args.h"

TUFF_ARGS(gpu_forward_args);

layout(set = 0, binding = 0, scalar) uniform SharedArgs {
    gpu_shade_args shared_args;
};
#define SHADE shared_args

#endif
