#version 460
// One thread for each draw of each drawn slice. Those that may show are queued.
#include "render/cull/queue.glsl"

KERNEL_ARGS(gpu_raster_args);

#include "render/cull/hiz.glsl"

layout(local_size_x = GROUP_SIZE) in;

uint flags_of(gpu_slice slice, gpu_instance instance, Materials material, uint shape) {
    bool shows_backs = (slice.flags & SLICE_DOUBLE_SIDED) != 0u || has_flag(material, args.two_sided_flags);
    return shape << DRAW_SHAPE_SHIFT | (shows_backs ? DRAW_SHOWS_BACKS : 0u) |
           (is_mirrored(instance) ? DRAW_MIRRORED : 0u) | (is_orthographic(slice) ? DRAW_ORTHOGRAPHIC : 0u) |
           (has_lens(slice) ? DRAW_HAS_LENS : 0u);
}

// Compilers would store it a word at a time, and each store of a subgroup touches as many sectors as it has threads.
void store_draw(uint place, gpu_visible_draw draw) {
    WordQuads rows = WordQuads(uint64_t(args.visible_draws) + uint64_t(place) * uint64_t(VISIBLE_DRAW_BYTES));
    for (int i = 0; i < 3; i++) rows.at[i] = floatBitsToUint(draw.rows[i]);
    rows.at[3] = uvec4(floatBitsToUint(draw.pivot), draw.flags);
    rows.at[4] = uvec4(unpack32(uint64_t(draw.positions)), unpack32(uint64_t(draw.meshlet_vertices)));
    rows.at[5] = uvec4(unpack32(uint64_t(draw.elements)), draw.slice, draw.first_meshlet);
    rows.at[6] = floatBitsToUint(vec4(draw.eye, draw.stretch));
    rows.at[7] = uvec4(unpack32(uint64_t(draw.meshlets)), draw.draw, floatBitsToUint(draw.rounding));
}

void cull_draw(uint slice_index, uint index) {
    gpu_slice slice = args.batch.slices.at[slice_index];
    if (index >= slice.draw_count) return;
    gpu_draw draw = slice.draws.at[index];
    gpu_primitive primitive = draw.primitive.at[0];
    gpu_instance instance = args.batch.scene.instances.at[draw.instance];
    if ((instance.flags & INSTANCE_HIDDEN) != 0u || (args.shapes >> primitive.shape & 1u) == 0u) return;
    Materials material = material_pointer(args.batch.scene, material_index(draw.primitive, instance));
    if (!has_flag(material, args.classes)) return;

    gpu_visible_draw visible = place_draw(slice, instance);
    uint band_flags = args.phase == PHASE_BAND ? DRAW_STARTS_BEFORE_BAND | DRAW_ENDS_AFTER_BAND : 0u;
    if (primitive.radius >= 0.0 && args.phase != PHASE_UNCULLED) {
        vec4 sphere = sphere_in_view(visible, primitive.center, primitive.radius);
        float margin = pixel_margin(primitive.shape);
        if (!is_in_view(args.batch, slice, sphere, margin)) return;
        if (args.phase == PHASE_BAND) {
            vec2 band = band_of(slice_index), depths = sphere.zz + vec2(-sphere.w, sphere.w);
            if (depths.y <= band.x || depths.x > band.y || is_occluded(slice, slice_index, sphere, margin)) return;
            band_flags =
                (depths.x <= band.x ? DRAW_STARTS_BEFORE_BAND : 0u) | (depths.y > band.y ? DRAW_ENDS_AFTER_BAND : 0u);
        }
    }
    visible.flags = band_flags | flags_of(slice, instance, material, primitive.shape);
    visible.positions = primitive.positions;
    visible.meshlet_vertices = primitive.meshlet_vertices;
    visible.elements = primitive.elements;
    visible.meshlets = primitive.meshlets;
    visible.slice = slice_index;
    visible.draw = index;
    visible.first_meshlet = draw.first_meshlet;

    uint place;
    uint64_t first;
    ADD_TO_PREFIX(args.counters.at[0].draw_prefix, primitive.meshlet_count, place, first);
    store_draw(place, visible);
    args.draw_starts.at[place] = uint(first);
    uvec2 groups = (uint(first) + uvec2(0, primitive.meshlet_count) + GROUP_SIZE - 1u) / GROUP_SIZE;
    REQUEST_GROUPS(args.counters.at[0].cull_groups, groups.x, groups.y);
}

void main() {
    FOR_EACH_THREAD(i, args.drawn_count * args.max_draws)
    cull_draw(args.first_drawn + i / args.max_draws, i % args.max_draws);
}
