#version 460
// One thread for each draw of each slice. Those that may show become items.
#include "render/cull/queue.glsl"

TUFF_ARGS(gpu_raster_args);

#include "render/cull/occlusion.glsl"

layout(local_size_x = GROUP_SIZE) in;

void cull_draw(uint slice_index, uint offset) {
    gpu_slice slice = args.batch.slices.at[slice_index];
    if (offset >= slice.draw_count) return;
    gpu_draw draw = args.batch.scene.draws.at[slice.first_draw + offset];
    gpu_primitive primitive = draw.primitive.at[0];
    gpu_instance instance = args.batch.scene.instances.at[draw.instance];
    if ((instance.flags & INSTANCE_HIDDEN) != 0u || (args.shapes >> primitive.shape & 1u) == 0u) return;
    if (!has_flag(material_pointer(args.batch.scene, primitive.material), args.classes)) return;

    uint overhangs = args.phase == PHASE_BAND ? STARTS_BEFORE_BAND | ENDS_AFTER_BAND : 0u;
    if (primitive.radius >= 0.0 && args.phase != PHASE_UNCULLED) {
        vec4 sphere = sphere_in_view(slice, instance, primitive.center, primitive.radius);
        float margin = pixel_margin(draw.primitive);
        if (!is_in_view(slice, args.batch.size, sphere, margin)) return;
        if (args.phase == PHASE_BAND) {
            vec2 band = band_of(slice_index), depths = sphere.zz + vec2(-sphere.w, sphere.w);
            if (depths.y <= band.x || depths.x > band.y || is_occluded(slice, slice_index, sphere, margin)) return;
            overhangs = (depths.x <= band.x ? STARTS_BEFORE_BAND : 0u) | (depths.y > band.y ? ENDS_AFTER_BAND : 0u);
        }
    }

    uint place;
    uint64_t first;
    ADD_TO_TALLY(args.counters.at[0].item_tally, primitive.meshlet_count, place, first);
    args.items.at[place] = gpu_item(uint(first), slice_index, slice.first_draw + offset, overhangs);
    uvec2 groups = (uint(first) + uvec2(0, primitive.meshlet_count) + GROUP_SIZE - 1u) / GROUP_SIZE;
    REQUEST_GROUPS(args.counters.at[0].meshlet_groups, groups.x, groups.y);
}

void main() {
    FOR_EACH_THREAD(i, args.batch.slice_count * args.max_draws) cull_draw(i / args.max_draws, i % args.max_draws);
}
