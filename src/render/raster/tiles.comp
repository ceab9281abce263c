#version 460
// Fills the large triangles. Each group takes an equal run of their tiles. Its threads set up a tile each, so that they
// wait for memory together, and then fill those tiles one at a time.
#define HAS_SLOW_ATOMICS (MAX_QUEUE_GROUPS == MAX_CPU_GROUPS)
#include "render/raster/lens.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

const uint PREPARED_TILES = 32u;

// On a CPU each row of threads runs by itself, and would fetch a tile's values again.
const uint TILES_AT_ONCE = MAX_QUEUE_GROUPS == MAX_CPU_GROUPS ? GROUP_SIDE : 1u;

const uint TILE_THREADS = GROUP_SIZE / TILES_AT_ONCE;

// Rows of four leave fewer threads idle on a sliver, and still fill a sector of the cache with 64-bit fragments. Wide
// triangles are faster in rows of eight.
const bool HAS_NARROW_ROWS = TARGET == TARGET_VISIBILITY && TILES_AT_ONCE == 1u;
const float NARROW_SPAN = 16.0;

struct Prepared {
    Tile tile;
    Destination to;
    uint name, draw;
    uint row_shift; // the threads fill rows of 2 to this power
};

shared Prepared prepared[PREPARED_TILES];

uint find_triangle(uint tile, uint triangle_count) {
    uint low = 0u;
    FIND_LAST(low, triangle_count, i, args.large_triangles.at[i].first_tile <= tile)
    return low;
}

// Each sample has this many, though its own box may not need them all.
uint tiles_of_a_sample(gpu_large_triangle large, Task task) {
    gpu_triangle t = large.triangle;
    return tile_count(box_of_all_samples(args.batch.slices.at[task.draw.slice].size, bounds_of(t.a, t.b, t.c)));
}

// In pixels.
float mean_span(gpu_triangle t) {
    ivec4 bounds = bounds_of(t.a, t.b, t.c);
    return float(wide_edge(t.a, t.b, t.c)) / (float(2 * PIXEL) * float(bounds.w - bounds.y));
}

Prepared prepare(uint number, uint triangle_count) {
    gpu_large_triangle large = args.large_triangles.at[find_triangle(number, triangle_count)];
    Task task = task_of(large.meshlet_and_element);
    uint each = tiles_of_a_sample(large, task), i = IS_MULTISAMPLED ? (number - large.first_tile) / each : 0u;
    uint tile = number - large.first_tile - i * each;
    bool has_lens = draw_has_lens(task.draw.flags);
    gpu_triangle t = has_lens ? large.triangle : triangle_for_sample(large.triangle, i);
    ivec4 box = triangle_box(args.batch.slices.at[task.draw.slice].size, t), pixels = tile_pixels(box, tile);
    Destination to = destination_of_sample(task_destination(task), i);
    Tile set_up;
    if (has_lens)
        set_up = set_up_lens_tile(task_corners_in_view(task), args.batch.slices.at[to.slice], pixels);
    else
        set_up = set_up_tile(t, (task.draw.flags & DRAW_ORTHOGRAPHIC) != 0u, pixels);
    if (IS_MULTISAMPLED && tile >= tile_count(box)) set_up.last = ivec2(-1);
    return Prepared(set_up, to, large.meshlet_and_element, task.draw.draw,
                    !has_lens && mean_span(t) < NARROW_SPAN ? 2u : 3u);
}

// The pieces of a clipped triangle have one name, and serve as one here.
bool is_same_element(Prepared a, Prepared b) {
    return a.name == b.name && (!IS_MULTISAMPLED || a.to.slice == b.to.slice);
}

void fill(uint count) {
    uint i = TILES_AT_ONCE > 1u ? gl_LocalInvocationID.y : 0u;
    if (i >= count) return;
    do {
        Prepared next = prepared[i];
        Source source = source_of(next.to, next.draw);
        gpu_slice slice = args.batch.slices.at[next.to.slice];
        LensTriangle through_lens;
        if (has_lens(slice)) {
            Task task = task_of(next.name);
            through_lens = lens_triangle(task, slice, task_corners_in_view(task));
        }
        do {
            Tile tile = prepared[i].tile;
            uint shift = HAS_NARROW_ROWS ? prepared[i].row_shift : 3u, thread = gl_LocalInvocationIndex % TILE_THREADS;
            ivec2 stride = ivec2(1u << shift, TILE_THREADS >> shift),
                  offset = ivec2(thread & (1u << shift) - 1u, thread >> shift);
            if (!has_lens(slice))
                fill_tile(tile, source, offset, stride);
            else
                fill_lens_tile(tile, through_lens, source, slice, offset, stride);
        } while ((i += TILES_AT_ONCE) < count && is_same_element(prepared[min(i, PREPARED_TILES - 1u)], next));
    } while (i < count);
}

void main() {
    uint count =
        min(prefix_count(args.counters.at[0].large_prefix), args.large_capacity - args.counters.at[0].places_refused);
    uint total = uint(prefix_sum(args.counters.at[0].large_prefix));
    if (args.counters.at[0].large_overflowed != 0u) {
        gpu_large_triangle last = args.large_triangles.at[count - 1u];
        total = last.first_tile + SAMPLE_COUNT * tiles_of_a_sample(last, task_of(last.meshlet_and_element));
    }
    uint tile = start_of_run(gl_WorkGroupID.x, total), end = start_of_run(gl_WorkGroupID.x + 1u, total);
    if (tile >= end || (TARGET == TARGET_LAYERS && args.counters.at[0].large_overflowed != 0u)) return;
    do {
        uint taken = min(end - tile, PREPARED_TILES), thread = gl_LocalInvocationIndex;
        if (thread < taken) prepared[thread] = prepare(tile + thread, count);
        barrier();
        fill(taken);
        barrier();
        tile += taken;
    } while (tile < end);
}
