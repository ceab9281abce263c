#version 460
// Turns the number of visible meshlets into the counts of the mesh draws, one for each chunk of VARIANT.
#include "render/blend/layers.glsl"
#include "render/raster/args.h"
#include "render/shared/math.glsl"

KERNEL_ARGS(gpu_raster_args);
layout(local_size_x = MAX_WORLD_MESHLETS / MESH_CHUNK) in;

void main() {
    uint chunk = gl_GlobalInvocationID.x, total = args.counters.at[0].meshlet_count;
    if (is_empty_window(args.batch, args.layers)) total = 0u;
    uint count = min(total - min(total, chunk * VARIANT), VARIANT);
    args.mesh_groups.at[3u * chunk] = min(count, MESH_ROW);
    args.mesh_groups.at[3u * chunk + 1u] = divide_up(count, MESH_ROW);
    args.mesh_groups.at[3u * chunk + 2u] = 1u;
    if (chunk == 0u && args.layers.window == 0u) args.batch.report.at[0].meshlets += uint64_t(total);
}
