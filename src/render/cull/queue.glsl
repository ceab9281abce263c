// Appending to the queues that lead from one kernel to the next. A team shares one atomic operation.
#ifndef TUFF_RENDER_QUEUE_GLSL
#define TUFF_RENDER_QUEUE_GLSL

#extension GL_EXT_shader_atomic_int64 : require

#include "render/raster/args.h"
#include "render/shared/math.glsl"
#include "render/shared/team.glsl"

// A power of two. A CPU gets few groups with long runs, since each has to search for the start of its own.
layout(constant_id = 2) const uint MAX_QUEUE_GROUPS = MAX_GROUPS;

// Up to a sixteenth more than `count`. There are few such numbers, so few threads need an atomic to raise one.
uint rounded_groups(uint count) {
    uint step = 1u << max(findMSB(count) - 4, 0);
    return count >= MAX_QUEUE_GROUPS ? MAX_QUEUE_GROUPS : (count + step - 1u) & ~(step - 1u);
}

// For a thread that has raised the groups that an indirect dispatch needs.
#define REQUEST_GROUPS(groups, before, after)                                                                          \
    if (rounded_groups(after) > rounded_groups(before)) {                                                              \
        atomicMax(groups.x, rounded_groups(after));                                                                    \
        groups.y = 1u;                                                                                                 \
        groups.z = 1u;                                                                                                 \
    }

// Shares `count` entries evenly among the groups of a dispatch.
uint start_of_run(uint group, uint count) {
    return group * (count / gl_NumWorkGroups.x) + min(group, count % gl_NumWorkGroups.x);
}

// Gives each calling thread a `place` in a prefix counter, and in `first` the summed sizes of the entries before it.
// The fields are joined and split by arithmetic, since lavapipe would turn masks into pack64: see join_words.
#define ADD_TO_PREFIX(counter, size, place, first)                                                                     \
    {                                                                                                                  \
        uvec2 entry = uvec2(1u, size), before = team_exclusive_add(entry), total = team_add(entry);                    \
        uvec2 start = uvec2(0);                                                                                        \
        if (team_elect())                                                                                              \
            start = unpack32(atomicAdd(counter, (uint64_t(total.x) << PREFIX_SUM_BITS) + uint64_t(total.y)));          \
        uint64_t old = join_words(team_broadcast(start));                                                              \
        place = prefix_count(old) + before.x;                                                                          \
        first = prefix_sum(old) + uint64_t(before.y);                                                                  \
    }

uint prefix_count(uint64_t counter) {
    return uint(counter >> PREFIX_SUM_BITS);
}
uint64_t prefix_sum(uint64_t counter) {
    return counter - (uint64_t(prefix_count(counter)) << PREFIX_SUM_BITS);
}

// A place in the queue of meshlets to rasterise.
uint reserve_meshlet(QueueCounters counters, uint groups_each) {
    uvec4 callers = team_ballot(true);
    uint count = team_count(callers), first = 0u;
    if (team_elect()) {
        first = atomicAdd(counters.at[0].meshlet_count, count);
        REQUEST_GROUPS(counters.at[0].small_groups, groups_each * first, groups_each * (first + count));
    }
    return team_broadcast(first) + team_count_before(callers);
}

// Passes a visible meshlet on to the kernel for large triangles, lines, points and lenses.
void queue_coarse_meshlet(QueueCounters counters, Words coarse_meshlets, uint meshlet) {
    uint place = atomicAdd(counters.at[0].coarse_count, 1u);
    coarse_meshlets.at[place] = meshlet;
    REQUEST_GROUPS(counters.at[0].coarse_groups, place, place + 1u);
}

#endif
