#version 460
// One thread for each meshlet of each item. Those that may show become jobs.
#include "render/cull/queue.glsl"

TUFF_ARGS(gpu_raster_args);

#include "render/cull/occlusion.glsl"

layout(local_size_x = GROUP_SIZE) in;

gpu_item find_item(uint index, uint item_count) {
    uint low = 0u;
    FIND_LAST(low, item_count, i, args.items.at[i].first <= index)
    return args.items.at[low];
}

bool may_show(gpu_item item, gpu_draw draw, uint meshlet_index) {
    gpu_slice slice = args.batch.slices.at[item.slice];
    gpu_instance instance = args.batch.scene.instances.at[draw.instance];
    gpu_meshlet meshlet = draw.primitive.at[0].meshlets.at[meshlet_index];
    vec4 sphere = sphere_in_view(slice, instance, meshlet.center, meshlet.radius);
    if (item.overhangs != 0u) {
        // Where the draw ends inside the band, all that is left of it is drawn now.
        vec2 band = band_of(item.slice);
        if ((item.overhangs & STARTS_BEFORE_BAND) != 0u && sphere.z <= band.x) return false;
        if ((item.overhangs & ENDS_AFTER_BAND) != 0u && sphere.z > band.y) return false;
    }
    float margin = pixel_margin(draw.primitive);
    if (!is_in_view(slice, args.batch.size, sphere, margin)) return false;
    if (!draws_back_faces(args.batch.scene, draw.primitive) && faces_away(slice, instance, meshlet))
        return false;
    return args.phase != PHASE_BAND || !is_occluded(slice, item.slice, sphere, margin);
}

void main() {
    uint64_t tally = args.counters.at[0].item_tally;
    FOR_EACH_THREAD(i, uint(tally_sum(tally))) {
        gpu_item item = find_item(i, tally_count(tally));
        gpu_draw draw = args.batch.scene.draws.at[item.draw];
        if (args.phase != PHASE_UNCULLED && !may_show(item, draw, i - item.first)) continue;
        uint job = reserve_job(Counters(args.counters));
        args.jobs.at[job] = gpu_job(item.slice, item.draw, i - item.first);
        if (draw.primitive.at[0].shape != SHAPE_TRIANGLES) queue_coarse_job(Counters(args.counters), Words(args.coarse_jobs), job);
    }
}
