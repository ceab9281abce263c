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

#include "render/raster/args.h"

TUFF_ARGS(gpu_hardware_args);
#define RASTER args.raster.at[0]

#include "render/raster/fragment.glsl"

layout(location = 0) in float in_depth;
layout(location = 1) PER_ELEMENT in uvec2 in_slice_and_id;

void main() {
    float slack = DEPTH_ROUNDING * in_depth + DEPTH_SNAPPING * (abs(dFdx(in_depth)) + abs(dFdy(in_depth)));
    slack = slack < 0.1 * in_depth ? slack : 0.1 * in_depth;
    bool is_back = TARGET != TARGET_SHADOW && (!gl_FrontFacing || (in_slice_and_id.x & BACK_FACE_BIT) != 0u);
    uint slice = in_slice_and_id.x & ~BACK_FACE_BIT;
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    // Atomics give helper invocations undefined results. A shadow map may be smaller than the pass.
    if (!gl_HelperInvocation && all(lessThan(pixel, RASTER.batch.slices.at[slice].size)))
        put_fragment(source_of(destination_of(slice, in_slice_and_id.y), NO_INDEX), pixel,
                     is_back ? in_depth + BACK_FACE_BIAS * slack : in_depth, slack);
}
