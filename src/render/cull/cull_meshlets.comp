#version 460
// One thread for each meshlet of each visible draw. Those that may show are queued.
#include "render/cull/queue.glsl"

KERNEL_ARGS(gpu_raster_args);

#include "render/cull/hiz.glsl"

layout(local_size_x = GROUP_SIZE) in;

bool may_show(gpu_visible_draw draw, gpu_meshlet meshlet) {
    if (faces_away(draw, meshlet)) return false;
    gpu_slice slice = args.batch.slices.at[draw.slice];
    vec4 sphere = sphere_in_view(draw, meshlet.center, meshlet.radius);
    if (args.phase == PHASE_BAND) {
        // Where the draw ends inside the band, all that is left of it is drawn now.
        vec2 band = band_of(draw.slice);
        if ((draw.flags & DRAW_STARTS_BEFORE_BAND) != 0u && sphere.z <= band.x) return false;
        if ((draw.flags & DRAW_ENDS_AFTER_BAND) != 0u && sphere.z > band.y) return false;
    }
    float margin = pixel_margin(draw_shape(draw.flags));
    if (!is_in_view(args.batch, slice, sphere, margin)) return false;
    return args.phase != PHASE_BAND || !is_occluded(slice, draw.slice, sphere, margin);
}

void main() {
    uint64_t counter = args.counters.at[0].draw_prefix;
    FOR_EACH_THREAD(number, uint(prefix_sum(counter))) {
        uint visible = 0u;
        FIND_LAST(visible, prefix_count(counter), i, args.draw_starts.at[i] <= number)
        gpu_visible_draw draw = args.visible_draws.at[visible];
        uint index = number - args.draw_starts.at[visible];
        gpu_meshlet meshlet = draw.meshlets.at[index];
        if (args.phase != PHASE_UNCULLED && !may_show(draw, meshlet)) continue;
        uint place = reserve_meshlet(QueueCounters(args.counters), SAMPLE_COUNT);
        args.visible_meshlets.at[place] = gpu_visible_meshlet(visible | (meshlet.vertex_count - 1u) << COUNT_SHIFT,
                                                              index | (meshlet.element_count - 1u) << COUNT_SHIFT,
                                                              meshlet.first_vertex, meshlet.first_element);
        if (draw_shape(draw.flags) != SHAPE_TRIANGLES || draw_has_lens(draw.flags))
            queue_coarse_meshlet(QueueCounters(args.counters), Words(args.coarse_meshlets), place);
    }
}
