#version 460
// One thread a strip of pixels: gives each of its slices a run of the pool for the layers that were counted, lists the
// strip if it has any, and says which windows are in use. VARIANT is the number of slices.
#include "render/blend/layers.glsl"
#include "render/cull/queue.glsl"
#include "render/shade/args.h"
#include "render/shared/occupancy.glsl"

KERNEL_ARGS(gpu_allot_layers_args);
layout(local_size_x = GROUP_SIZE) in;

shared uvec2 taken, first_taken;

// The most that a sample of the strip has. Storing the layers counts them again.
uint take_counts(uint strip) {
    WordQuads counts = WordQuads(args.layers.counts);
    uvec4 quad = uvec4(0);
    for (uint i = 0u; i < STRIP / 4u; i++) quad = max(quad, counts.at[STRIP / 4u * strip + i]);
    uint most = max(max(quad.x, quad.y), max(quad.z, quad.w));
    for (uint i = 0u; i < STRIP / 4u && most > 0u; i++) counts.at[STRIP / 4u * strip + i] = uvec4(0);
    return most;
}

uvec4 raster_groups(uint i) {
    return uvec4(args.raster_groups.at[4u * i], args.raster_groups.at[4u * i + 1u], args.raster_groups.at[4u * i + 2u],
                 0);
}

#define WINDOW args.layers.counters.at[0].windows[window]

void use_window(uint window, uint strip_count) {
    uint groups = rounded_groups(divide_up(strip_count * STRIP, GROUP_SIZE));
    if (groups <= WINDOW.blend.x || atomicMax(WINDOW.blend.x, groups) > 0u) return;
    WINDOW.small = raster_groups(0u);
    WINDOW.coarse = raster_groups(1u);
    WINDOW.tiles = raster_groups(2u);
    WINDOW.blend.y = WINDOW.blend.z = 1u;
}

// A place in the list of strips and a start in the pool; `group_end` follows the group's places. The group shares its
// atomic operations, which also keeps neighbours together.
uvec2 reserve(uint size, uint capacity, out uint group_end) {
    LayerCounters counters = LayerCounters(args.layers.counters);
    bool leads = gl_LocalInvocationID.x == 0u;
    if (leads) taken = uvec2(0);
    barrier();
    uvec2 before = size > 0u ? uvec2(atomicAdd(taken.x, 1u), atomicAdd(taken.y, size)) : uvec2(0);
    barrier();
    uint strip_count = taken.x;
    if (leads && taken.x > 0u) {
        first_taken.x = atomicAdd(counters.at[0].strip_count, taken.x);
        // Not adding to a total that is past the end keeps it from wrapping.
        first_taken.y = counters.at[0].total < capacity ? atomicAdd(counters.at[0].total, taken.y) : capacity;
    }
    barrier();
    group_end = first_taken.x + strip_count;
    return first_taken + before;
}

void allot(uint i) {
    uint each = args.layers.size.x * args.layers.size.y, strip = i / each * each * VARIANT + i % each;
    uvec2 pixel = uvec2(i % args.layers.size.x * STRIP, i % each / args.layers.size.x);
    bool may_show = i < args.strip_count && is_occupied(args.batch, i / each * VARIANT / args.batch.samples, pixel);
    uvec4 rooms = uvec4(0);
    for (uint j = 0u; j < VARIANT && may_show; j++) rooms[j] = take_counts(strip + j * each);
    bool is_too_deep = any(greaterThan(rooms, uvec4(MAX_SAMPLE_LAYERS)));
    uint size = is_too_deep ? 0u : rooms.x + rooms.y + rooms.z + rooms.w;
    // In whole strips, since all windows together hold more layers than 32 bits can count.
    uint window_size = args.layers.window_size / STRIP, capacity = args.layers.window_count * window_size;
    uint group_end;
    uvec2 place = reserve(size, capacity, group_end), run = uvec2(0);
    if (size > 0u) args.layers.strips.at[place.x] = strip;
    if (is_too_deep || (size > 0u && place.y >= capacity)) {
        args.batch.report.at[0].has_too_many_layers = 1u;
    } else if (size > 0u) {
        uint window = place.y / window_size;
        // Few of the group's threads need to say so.
        if (place.y == first_taken.y || window != first_taken.y / window_size) use_window(window, group_end);
        run = uvec2((place.y - window * window_size) * STRIP, (window + 1u) * RUN_WINDOW);
    }
    for (uint j = 0u; j < VARIANT && i < args.strip_count; j++) {
        args.layers.runs.at[strip + j * each] = run.y > 0u ? run + uvec2(0, rooms[j]) : run;
        run.x += STRIP * rooms[j];
    }
}

void main() {
    FOR_EACH_THREAD(i, divide_up(args.strip_count, GROUP_SIZE) * GROUP_SIZE) allot(i);
}
