#version 460
// Turns the number of jobs into the counts of the mesh draws, one for each chunk.
#include "render/shared/math.glsl"

TUFF_ARGS(gpu_raster_args);
layout(local_size_x = MAX_WORLD_MESHLETS / MESH_CHUNK) in;

void main() {
    uint chunk = gl_LocalInvocationID.x, job_count = args.counters.at[0].job_count;
    uint count = min(job_count - min(job_count, chunk * MESH_CHUNK), MESH_CHUNK);
    args.mesh_groups.at[3u * chunk] = min(count, MESH_ROW);
    args.mesh_groups.at[3u * chunk + 1u] = divide_up(count, MESH_ROW);
    args.mesh_groups.at[3u * chunk + 2u] = 1u;
    if (chunk == 0u) args.work_done.at[0].meshlets += uint64_t(job_count);
}
