#version 460
// One group a meshlet, one thread an element. Clips and queues the triangles that small.comp left, and draws lines,
// points and what is seen through a lens.
#include "render/raster/clip.glsl"
#include "render/raster/lens.glsl"

layout(local_size_x = GROUP_SIZE) in;

const int SMALL_LENS_PIXELS = 16; // the most rays that one thread tests for a triangle

// A tile each while that leaves the GPU room, and then runs that are long enough to be worth their setting up.
uint tile_groups(uint tiles) {
    return max(min(tiles, 4096u), tiles / 16u);
}

// False if the queue is full. There are then triangles enough to keep every thread busy with its own.
bool queue_large(uint name, gpu_triangle t, ivec4 box) {
    // Storing layers goes by the queue that counting them left, unless that could not take all.
    if (TARGET == TARGET_LAYERS) return args.counters.at[0].large_overflowed == 0u;
    // Those that fit are a prefix of the counter. Not adding to a full one keeps it from overflowing.
    uint tiles = SAMPLE_COUNT * tile_count(box), place = args.large_capacity;
    uint64_t first = 0ul, seen = args.counters.at[0].large_prefix;
    if (prefix_count(seen) < args.large_capacity && prefix_sum(seen) < 1ul << 31)
        ADD_TO_PREFIX(args.counters.at[0].large_prefix, tiles, place, first);
    if (place >= args.large_capacity || first >= 1ul << 31) args.counters.at[0].large_overflowed = 1u;
    if (place >= args.large_capacity) return false;
    if (first >= 1ul << 31) {
        atomicMax(args.counters.at[0].places_refused, args.large_capacity - place);
        return false;
    }
    args.large_triangles.at[place] = gpu_large_triangle(t, uint(first), name);
    REQUEST_GROUPS(args.counters.at[0].tile_groups, tile_groups(uint(first)), tile_groups(uint(first) + tiles));
    return true;
}

void draw_snapped(uint name, Task task, gpu_slice slice, Corner a, Corner b, Corner c) {
    ivec4 box = box_of_all_samples(slice.size, bounds_of(a.at, b.at, c.at));
    float area = float(wide_edge(a.at, b.at, c.at));
    if (is_empty(box) || area == 0.0 || is_culled_by_facing(task.draw.flags, area > 0.0)) return;
    gpu_triangle t = set_up_triangle(task.draw.flags, a, b, c, area);
    if (is_turned_over(task, t, area)) return;
    mark_triangle(task.draw.slice, bounds_of(t.a, t.b, t.c));
    if (queue_large(name, t, box)) return;
    Source source = task_source(task);
    for (uint i = 0u; i < SAMPLE_COUNT; i++) {
        gpu_triangle moved = triangle_for_sample(t, i);
        box = triangle_box(slice.size, moved);
        for (uint tile = 0u; tile < tile_count(box); tile++)
            fill_tile(set_up_tile(moved, is_orthographic(slice), tile_pixels(box, tile)), source_for_sample(source, i),
                      ivec2(0), ivec2(1));
    }
}

void draw_triangle(uint name, Task task, gpu_slice slice, mat3x4 projected) {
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
        draw_snapped(name, task, slice, a, b, c);
    }
}

// One pixel for each column or row, along the longer axis, whose centre the line passes. A point is a line of one.
void draw_line(Source source, bool is_point, gpu_slice slice, vec4 from, vec4 to) {
    for (uint plane = 0u; plane < CLIP_PLANES; plane++) {
        float from_distance = clip_distance(slice, plane, from), to_distance = clip_distance(slice, plane, to);
        if (!(from_distance >= 0.0 || to_distance >= 0.0)) return;
        if (to_distance < 0.0)
            to = cut(from, from_distance, to, to_distance);
        else if (from_distance < 0.0)
            from = cut(to, to_distance, from, from_distance);
    }
    Corner a = snap_clipped(slice, from), b = snap_clipped(slice, to);
    vec3 start = vec3(vec2(a.at) / float(PIXEL), a.depth), change = vec3(vec2(b.at) / float(PIXEL), b.depth) - start;
    int axis = abs(change.x) >= abs(change.y) ? 0 : 1;
    ivec4 box = pixel_box(slice.size, bounds_of(a.at, b.at, b.at));
    if (!is_point && change[axis] == 0.0) return;

    for (int i = is_point ? 0 : box[axis]; i <= (is_point ? 0 : box[axis + 2]); i++) {
        float t = is_point ? 0.0 : (float(i) + 0.5 - start[axis]) / change[axis];
        vec3 p = start + change * t;
        uvec2 pixel = uvec2(ivec2(floor(p.xy)));
        float depth = true_depth(is_orthographic(slice), p.z);
        if (t < 1.0 && all(lessThan(pixel, slice.size))) put_fragment(source, pixel, depth, DEPTH_ROUNDING * depth);
    }
}

void draw_lens_triangle(uint name, Task task, gpu_slice slice, mat3 corners) {
    LensTriangle t = lens_triangle(task, slice, corners);
    if (t.is_back && (task.draw.flags & DRAW_SHOWS_BACKS) == 0u) return;
    ivec4 box = lens_pixel_box(args.batch.views.at[slice.view].lens, slice, corners);
    if (is_empty(box)) return;
    ivec4 centers = box * PIXEL + PIXEL / 2;
    if ((box.z - box.x + 1) * (box.w - box.y + 1) > SMALL_LENS_PIXELS &&
        queue_large(name, gpu_triangle(centers.xy, centers.zw, centers.zw, vec3(0), 0.0), box))
        return;
    Source source = task_source(task);
    for (uint i = 0u; i < SAMPLE_COUNT; i++) {
        Source own = source_for_sample(source, i);
        fill_lens_box(t, own, args.batch.slices.at[own.to.slice], box);
    }
}

void draw_without_area(Task task, vec3 from, vec3 to) {
    Source source = task_source(task);
    for (uint i = 0u; i < SAMPLE_COUNT; i++) {
        Source own = source_for_sample(source, i);
        gpu_slice slice = args.batch.slices.at[own.to.slice];
        if (has_lens(slice))
            draw_lens_line(own, args.batch.views.at[slice.view].lens, slice, from, to);
        else
            draw_line(own, draw_shape(task.draw.flags) == SHAPE_POINTS, slice, project(slice, from),
                      project(slice, to));
    }
}

void draw_element(uint name) {
    Task task = task_of(name);
    if (task.element > task.meshlet.meshlet >> COUNT_SHIFT) return;
    gpu_slice slice = args.batch.slices.at[task.draw.slice];
    mat3 corners = task_corners_in_view(task);
    bool is_triangle = draw_shape(task.draw.flags) == SHAPE_TRIANGLES;
    if (has_lens(slice) && is_triangle)
        draw_lens_triangle(name, task, slice, corners);
    else if (is_triangle)
        draw_triangle(name, task, slice,
                      mat3x4(project(slice, corners[0]), project(slice, corners[1]), project(slice, corners[2])));
    else if (TARGET != TARGET_SHADOW)
        draw_without_area(task, corners[0], corners[1]);
}

void main() {
    uint place = gl_WorkGroupID.x;
    if (place >= args.counters.at[0].coarse_count) return;
    do {
        draw_element(args.coarse_meshlets.at[place] << ELEMENT_BITS | gl_LocalInvocationID.x);
        place += gl_NumWorkGroups.x;
    } while (place < args.counters.at[0].coarse_count);
}
