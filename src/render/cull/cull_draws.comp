#version 460
// One thread for each draw of each slice. Those that may show become items.
#include "render/cull/queue.glsl"
#include "render/cull/cull.glsl"

TUFF_ARGS(gpu_raster_args);
layout(local_size_x = GROUP_SIZE) in;

void cull_draw(uint slice_index, uint offset) {
    gpu_slice slice = args.batch.slices.at[slice_index];
    if (offset >= slice.draw_count) return;
    gpu_draw draw = args.batch.scene.draws.at[slice.first_draw + offset];
    gpu_primitive primitive = draw.primitive.at[0];
    gpu_instance instance = args.batch.scene.instances.at[draw.instance];
    if ((instance.flags & INSTANCE_HIDDEN) != 0u) return;
    if (!has_flag(material_pointer(args.batch.scene, primitive.material), args.classes)) return;

    bool starts_near = true;
    if (primitive.radius >= 0.0 && args.phase != PHASE_UNCULLED) {
        vec4 sphere = sphere_in_view(slice, instance, primitive.center, primitive.radius);
        float margin = pixel_margin(draw.primitive);
        if (!is_in_view(slice, args.batch.size, sphere, margin)) return;
        if (args.phase != PHASE_ALL) starts_near = sphere.z - sphere.w <= args.splits.at[slice_index];
        if (args.phase == PHASE_NEAR && !starts_near) return;
        if (args.phase == PHASE_FAR && is_occluded(args.pyramid, slice, slice_index, args.batch.size, sphere, margin))
            return;
    }

    uint place;
    uint64_t first;
    ADD_TO_TALLY(args.counters.at[0].item_tally, primitive.meshlet_count, place, first);
    args.items.at[place] = gpu_item(uint(first), slice_index, slice.first_draw + offset, uint(starts_near));
    uint groups = subgroupMax(divide_up(uint(first) + primitive.meshlet_count, GROUP_SIZE));
    if (subgroupElect()) REQUEST_GROUPS(args.counters.at[0].meshlet_groups, groups);
}

void main() {
    FOR_EACH_THREAD(i, args.batch.slice_count * args.max_draws) cull_draw(i / args.max_draws, i % args.max_draws);
}
