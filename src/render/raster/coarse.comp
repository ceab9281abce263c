#version 460
// One group a meshlet, one thread an element. Clips and queues the triangles that small.comp left, and draws lines
// and points.
#include "render/raster/triangle.glsl"

layout(local_size_x = GROUP_SIZE) in;

const uint CLIP_PLANES = 5u; // the guard band's sides come first: they leave little for the near plane to cut

float clip_distance(gpu_slice slice, uint plane, vec4 p) { return plane < 4u ? guard_distances(p)[plane] : p.z - slice.near; }

// Always from the inside end, so that two triangles cut their shared edge at the same point.
vec4 cut(vec4 inside, float inside_distance, vec4 outside, float outside_distance) {
    precise vec4 point = inside + (outside - inside) * (inside_distance / (inside_distance - outside_distance));
    return point;
}

// Rounding may leave a cut point a little outside.
Corner snap_clipped(gpu_slice slice, vec4 p) {
    if (slice.orthographic == 0u) p.w = max(p.w, slice.near);
    p.z = max(p.z, slice.near);
    p.xy = clamp(p.xy, -16384.0 * p.w, 32768.0 * p.w);
    return snap(slice, p);
}

void queue_triangle(uint job_index, gpu_job job, gpu_draw draw, uint element, Corner a, Corner b, Corner c) {
    ivec4 box = pixel_box(a.at, b.at, c.at);
    float area = float(wide_edge(a.at, b.at, c.at));
    gpu_triangle t = clockwise_triangle(a, b, c, area);
    if (is_empty(box) || !is_drawn(job, draw, element, t, area)) return;

    // Those that fit are a prefix of the tally. Not adding to a full one keeps it from overflowing.
    uint tiles = tile_count(box), place = args.large_capacity;
    uint64_t first = 0ul, seen = args.counters.at[0].large_tally;
    if (tally_count(seen) < args.large_capacity && tally_sum(seen) < 1ul << 31)
        ADD_TO_TALLY(args.counters.at[0].large_tally, tiles, place, first);
    if (place < args.large_capacity && first < 1ul << 31) {
        args.large_triangles.at[place] = gpu_large_triangle(t, uint(first), job_index << ELEMENT_BITS | element);
        REQUEST_GROUPS(args.counters.at[0].tile_groups, uint(first), uint(first) + tiles);
    } else {
        if (place < args.large_capacity) atomicMax(args.counters.at[0].places_refused, args.large_capacity - place);
        // A full queue means that there are triangles enough to keep every thread busy with its own.
        Source source = source_in_draw(job.slice, draw, job.meshlet, element);
        for (uint tile = 0u; tile < tiles; tile++) fill_tile(t, source, box, tile, ivec2(0), 1);
    }
}

// Sutherland and Hodgman. Gives the number of corners that remain.
uint clip_polygon(gpu_slice slice, inout vec4 polygon[3u + CLIP_PLANES]) {
    uint count = 3u;
    for (uint plane = 0u; plane < CLIP_PLANES && count >= 3u; plane++) {
        vec4 kept[3u + CLIP_PLANES], previous = polygon[count - 1u];
        float previous_distance = clip_distance(slice, plane, previous);
        uint kept_count = 0u;
        for (uint i = 0u; i < count; i++) {
            vec4 p = polygon[i];
            float p_distance = clip_distance(slice, plane, p);
            if ((p_distance >= 0.0) != (previous_distance >= 0.0) && kept_count < kept.length())
                kept[kept_count++] = p_distance >= 0.0 ? cut(p, p_distance, previous, previous_distance)
                                                       : cut(previous, previous_distance, p, p_distance);
            if (p_distance >= 0.0 && kept_count < kept.length()) kept[kept_count++] = p;
            previous = p;
            previous_distance = p_distance;
        }
        polygon = kept;
        count = kept_count;
    }
    return count;
}

void draw_triangle(uint job_index, gpu_job job, gpu_draw draw, uint element, mat3x4 projected) {
    gpu_slice slice = args.batch.slices.at[job.slice];
    Corner a = snap_if_inside(slice, projected[0]), b = snap_if_inside(slice, projected[1]);
    Corner c = snap_if_inside(slice, projected[2]);
    bool is_clipped = needs_clipping(a, b, c);
    if (!is_clipped && is_small(a, b, c)) return;

    vec4 polygon[3u + CLIP_PLANES];
    uint count = 3u;
    if (is_clipped) {
        for (int i = 0; i < 3; i++) polygon[i] = projected[i];
        count = clip_polygon(slice, polygon);
    }
    for (uint i = 2u; i < count; i++) {
        if (is_clipped) {
            a = snap_clipped(slice, polygon[0]);
            b = snap_clipped(slice, polygon[i - 1u]);
            c = snap_clipped(slice, polygon[i]);
        }
        queue_triangle(job_index, job, draw, element, a, b, c);
    }
}

// One pixel for each column or row, along the longer axis, whose centre the line passes. A point is a line of one.
void draw_line(gpu_job job, gpu_draw draw, uint element, vec4 from, vec4 to) {
    gpu_slice slice = args.batch.slices.at[job.slice];
    for (uint plane = 0u; plane < CLIP_PLANES; plane++) {
        float from_distance = clip_distance(slice, plane, from), to_distance = clip_distance(slice, plane, to);
        if (!(from_distance >= 0.0 || to_distance >= 0.0)) return;
        if (to_distance < 0.0) to = cut(from, from_distance, to, to_distance);
        else if (from_distance < 0.0) from = cut(to, to_distance, from, from_distance);
    }
    Corner a = snap_clipped(slice, from), b = snap_clipped(slice, to);
    vec3 start = vec3(vec2(a.at) / float(PIXEL), a.depth), change = vec3(vec2(b.at) / float(PIXEL), b.depth) - start;
    int axis = abs(change.x) >= abs(change.y) ? 0 : 1;
    ivec4 limits = target_pixels(), box = pixel_box(a.at, b.at, b.at);
    bool is_point = draw.primitive.at[0].shape == SHAPE_POINTS;
    if (!is_point && change[axis] == 0.0) return;

    Source source = source_in_draw(job.slice, draw, job.meshlet, element);
    for (int i = is_point ? 0 : box[axis]; i <= (is_point ? 0 : box[axis + 2]); i++) {
        float share = is_point ? 0.0 : (float(i) + 0.5 - start[axis]) / change[axis];
        vec3 p = start + change * share;
        ivec2 pixel = ivec2(floor(p.xy));
        if (share < 1.0 && pixel == clamp(pixel, limits.xy, limits.zw))
            put_fragment(source, uvec2(pixel), true_depth(slice.orthographic != 0u, p.z));
    }
}

void draw_element(uint job_index, uint element) {
    gpu_job job = args.jobs.at[job_index];
    gpu_draw draw = args.batch.scene.draws.at[job.draw];
    if (element >= draw.primitive.at[0].meshlets.at[job.meshlet].element_count) return;

    gpu_slice slice = args.batch.slices.at[job.slice];
    uvec3 vertices = element_of(draw, job.meshlet, element).vertices;
    mat3x4 projected = mat3x4(project_vertex(slice, draw, vertices.x), project_vertex(slice, draw, vertices.y),
                              project_vertex(slice, draw, vertices.z));
    if (draw.primitive.at[0].shape == SHAPE_TRIANGLES) draw_triangle(job_index, job, draw, element, projected);
    else if (TARGET != TARGET_SHADOW) draw_line(job, draw, element, projected[0], projected[1]);
}

void main() {
    uint place = gl_WorkGroupID.x;
    if (place >= args.counters.at[0].coarse_count) return;
    do {
        draw_element(args.coarse_jobs.at[place], gl_LocalInvocationID.x);
        place += gl_NumWorkGroups.x;
    } while (place < args.counters.at[0].coarse_count);
}
