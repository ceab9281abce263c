#version 460
// Hands the graphics pipeline's fragments to the same buffers that the compute rasteriser fills.
#ifdef FROM_MESH_SHADER
#extension GL_EXT_mesh_shader : require
#extension GL_EXT_shader_atomic_int64 : require
#define PER_ELEMENT perprimitiveEXT flat
#else
#define TWO_PASS_WRITES_IDS (RASTER.phase == PHASE_IDS)
#define PER_ELEMENT flat
#endif

#include "render/shared/passes.h"

TUFF_ARGS(gpu_hardware_args);
#define RASTER args.raster.at[0]

#include "render/raster/fragment.glsl"

layout(location = 0) in float in_depth;
layout(location = 1) PER_ELEMENT in uvec2 in_slice_and_id;

void main() {
    // Atomics give helper invocations undefined results, which must not steer a loop.
    if (!gl_HelperInvocation)
        put_fragment(source_by_id(in_slice_and_id.x, in_slice_and_id.y), uvec2(gl_FragCoord.xy), in_depth);
}
