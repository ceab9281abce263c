#version 460
// Adds the rays of all waves to the request's count. `wave_index` is the last wave's, whose paths are not traced.
#include "render/trace/paths.glsl"

layout(local_size_x = 1) in;

void main() {
    uint64_t total = is_null(args.hits) ? 0ul : uint64_t(args.path_count);
    uint i = 1u;
    do {
        gpu_wave wave = args.wave.at[i];
        total += uint64_t(wave.rays[QUEUE_LAMPS].x + wave.rays[QUEUE_AREAS].x + (i < args.wave_index ? wave.rays[QUEUE_PATHS].x : 0u));
    } while (++i <= args.wave_index);
    args.work_done.at[0].rays += total;
}
