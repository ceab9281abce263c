#version 460
// One group a drawn slice. From a sample of the meshlets in view, picks the depths that part them into bands. Near
// bands are thin, and are drawn first to hide the rest, so occlusion culling needs no earlier frame.
#include "render/cull/cull.glsl"

KERNEL_ARGS(gpu_raster_args);
const uint SAMPLES = 128u;
layout(local_size_x = SAMPLES) in;

shared float depths[SAMPLES];

float sampled_depth(gpu_slice slice, uint index) {
    if (slice.meshlet_count == 0u) return FARTHEST;
    // Stratified, with an offset that keeps clear of any pattern in the scene.
    float position = (float(index) + fract(float(index) * 0.618034)) / float(SAMPLES);
    uint number = min(uint(position * float(slice.meshlet_count)), slice.meshlet_count - 1u);
    gpu_draw draw = slice.draws.at[find_draw(slice, number)];
    gpu_instance instance = args.batch.scene.instances.at[draw.instance];
    gpu_meshlet meshlet = draw.primitive.at[0].meshlets.at[number - draw.first_meshlet];
    vec4 sphere = sphere_in_view(place_draw(slice, instance), meshlet.center, meshlet.radius);
    bool shows = (instance.flags & INSTANCE_HIDDEN) == 0u && sphere.z < FARTHEST &&
                 sphere_touches_rectangle(slice, sphere.xyz, sphere.w, vec2(0), vec2(slice.size));
    return shows ? sphere.z : FARTHEST;
}

void main() {
    uint index = gl_LocalInvocationID.x;
    float depth = sampled_depth(args.batch.slices.at[args.first_drawn + gl_WorkGroupID.x], index);
    depths[index] = depth;
    barrier();
    uint rank = 0u, in_view = 0u;
    for (uint i = 0u; i < SAMPLES; i++) {
        rank += uint(depths[i] < depth || (depths[i] == depth && i < index));
        in_view += uint(depths[i] < FARTHEST);
    }
    uint first = gl_WorkGroupID.x * MAX_SPLITS, count = args.band_count;
    for (uint band = 1u; band < count; band++)
        if (rank == in_view * band * band * (band + count) / (2u * count * count * count))
            args.splits.at[first + band] = depth;
    if (index == 0u) args.splits.at[first] = uintBitsToFloat(0xff800000u);
    if (index == 1u) args.splits.at[first + count] = uintBitsToFloat(0x7f800000u);
}
