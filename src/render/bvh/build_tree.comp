#version 460
// Gives many trees their shape at once, from the top down, by the surface area heuristic (SAH) over bins (Wald 2007).
// Items stay where they are until their run is small. The node that splits a run before item i has the index i.
#extension GL_EXT_control_flow_attributes : require
#include "render/bvh/tree.glsl"
#include "render/shared/team.glsl"

KERNEL_ARGS(gpu_build_args);
layout(local_size_x = GROUP_SIZE) in;

// Visiting a node, in tests of a triangle.
const float NODE_COST = 1.0;

vec3 center_of(gpu_tree_item item) {
    return 0.5 * item.low + 0.5 * item.high;
}

// Keys rise with their floats, and zero is below them all.
uvec3 keys_of(vec3 values) {
    uvec3 bits = floatBitsToUint(values);
    return mix(bits | 0x80000000u, ~bits, bvec3(bits >> 31));
}

vec3 values_of(uvec3 keys) {
    return uintBitsToFloat(mix(~keys, keys & 0x7fffffffu, bvec3(keys >> 31)));
}

Box box_at(Words words, uint first) {
    return Box(-values_of(uvec3(words.at[first], words.at[first + 1u], words.at[first + 2u])),
               values_of(uvec3(words.at[first + 3u], words.at[first + 4u], words.at[first + 5u])));
}

// Neighbouring items mostly grow the same box, and then one thread does it for its team.
void grow_box(Words words, uint first, Box box, bool counts) {
    uvec3 low = keys_of(-box.low), high = keys_of(box.high);
    uint count = 1u;
    if (team_all_equal(first)) {
        low = team_max(low);
        high = team_max(high);
        count = team_add(1u);
        if (!team_elect()) return;
    }
    [[unroll]] for (uint i = 0u; i < 3u; i++) {
        if (low[i] > words.at[first + i]) atomicMax(words.at[first + i], low[i]);
        if (high[i] > words.at[first + 3u + i]) atomicMax(words.at[first + 3u + i], high[i]);
    }
    if (counts) atomicAdd(words.at[first + 6u], count);
}

uint center_keys_of(uint run) {
    return 16u * run + 4u;
}
uint bin_start(uint run, uint axis, uint bin) {
    return ((3u * run + axis) * BIN_COUNT + bin) * BIN_WORDS;
}

uvec3 bins_of(uint run, vec3 center) {
    Box centers = box_at(Words(args.runs), center_keys_of(run));
    vec3 place = (center - centers.low) / max(centers.high - centers.low, 1e-37);
    return min(uvec3(clamp(place, 0.0, 1.0) * float(BIN_COUNT)), BIN_COUNT - 1u);
}

void start_run(uint tree, uint first, uint count, uint link, TreeRuns runs, uint level) {
    if (count <= SMALL_RUN)
        args.small_runs.at[1u + atomicAdd(args.small_runs.at[0].x, 1u)] = uvec4(tree, first, count, link);
    else
        runs.at[first / SMALL_RUN] = gpu_tree_run(tree, first, count, link, uint[](0u, 0u, 0u, 0u, 0u, 0u), level + 1u,
                                                  0u, 0u, 0u, uint[](0u, 0u));
}

// Gives the link to its first child.
uint add_node(gpu_tree tree, uint link, uint first_right_item) {
    uint node = link == ROOT_LINK ? 0u : first_right_item - tree.first_item;
    if (link != ROOT_LINK) tree.nodes.at[child_word(link)] = node;
    tree.nodes.at[node * NODE_WORDS + NODE_PARENT] = link;
    tree.nodes.at[node * NODE_WORDS + NODE_ARRIVALS] = 0u;
    return 2u * node;
}

void start_tree(uint index) {
    gpu_tree tree = args.trees.at[index];
    uint link = ROOT_LINK;
    if (tree.item_count < 2u) {
        link = add_node(tree, ROOT_LINK, 0u);
        for (uint side = 0u; side < 2u; side++) {
            store_box(CoherentWords(tree.nodes), side, EMPTY_BOX);
            tree.nodes.at[child_word(side)] = LEAF_BIT;
        }
    }
    if (tree.item_count > 0u) start_run(index, tree.first_item, tree.item_count, link, TreeRuns(args.runs), 0u);
}

// Moves an item to its side of the last level's split.
void assign(uint index) {
    uint state = args.item_runs.at[index], first, count, place = index;
    if (state == NO_INDEX) return;
    gpu_tree_item item = args.items.at[index];
    if (args.level == 0u) {
        first = args.trees.at[state].first_item;
        count = args.trees.at[state].item_count;
    } else {
        gpu_tree_run parent = args.parent_runs.at[state];
        bool is_halved = parent.axis == NO_INDEX;
        uint order = is_halved ? atomicAdd(args.parent_runs.at[state].cursors[0], 1u) : 0u;
        bool is_right = is_halved ? order >= parent.left_count
                                  : (args.item_bins.at[index] >> 8u * parent.axis & 255u) >= parent.right_bin;
        first = parent.first + (is_right ? parent.left_count : 0u);
        count = is_right ? parent.count - parent.left_count : parent.left_count;
        place = parent.first + order;
        if (count <= SMALL_RUN && !is_halved)
            place = first + atomicAdd(args.parent_runs.at[state].cursors[uint(is_right)], 1u);
    }
    args.item_runs.at[index] = count <= SMALL_RUN ? NO_INDEX : first / SMALL_RUN;
    if (count <= SMALL_RUN)
        args.sorted.at[place] = item;
    else
        grow_box(Words(args.runs), center_keys_of(first / SMALL_RUN), Box(center_of(item), center_of(item)), false);
}

void bin(uint index) {
    uint run = args.item_runs.at[index];
    if (run == NO_INDEX) return;
    gpu_tree_item item = args.items.at[index];
    uvec3 bins = bins_of(run, center_of(item));
    args.item_bins.at[index] = bins.x | bins.y << 8 | bins.z << 16;
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++)
        grow_box(Words(args.bins), bin_start(run, axis, bins[axis]), Box(item.low, item.high), true);
}

struct Split {
    uint axis, right_bin, left_count;
    float cost;
};

// The depth is bounded: a side that the levels left could not finish with ease costs more than any that they could.
void consider(inout Split best, Split split, uint count, float easy_count, uint most) {
    uint larger = max(split.left_count, count - split.left_count);
    split.cost = float(larger) <= easy_count && split.cost < 1e37 ? split.cost : 1e37 + 1e29 * float(larger);
    if (larger < count && larger <= most && split.cost < best.cost) best = split;
}

void split_run(uint index) {
    gpu_tree_run run = args.runs.at[index];
    if (run.level_stamp != args.level + 1u) return;
    gpu_tree tree = args.trees.at[run.tree];
    uint levels_left = tree.binned_levels - 1u - args.level, most = SMALL_RUN << min(levels_left, 24u);
    float easy_count = float(SMALL_RUN) * pow(1.5, float(levels_left));
    Split best = Split(NO_INDEX, 0u, run.count / 2u, FARTHEST);
    for (uint axis = 0u; axis < 3u; axis++) {
        float right_areas[BIN_COUNT];
        Box side = EMPTY_BOX;
        for (uint i = BIN_COUNT; i-- > 0u;) {
            uint first = bin_start(index, axis, i);
            if (args.bins.at[first + 6u] > 0u) side = merged(side, box_at(Words(args.bins), first));
            right_areas[i] = half_area(side);
        }
        side = EMPTY_BOX;
        for (uint i = 0u, left = 0u; i < BIN_COUNT; i++) {
            uint first = bin_start(index, axis, i), count = args.bins.at[first + 6u];
            if (count == 0u) continue;
            consider(best,
                     Split(axis, i, left, half_area(side) * float(left) + right_areas[i] * float(run.count - left)),
                     run.count, easy_count, most);
            side = merged(side, box_at(Words(args.bins), first));
            left += count;
            WordQuads(args.bins).at[first / 4u] = WordQuads(args.bins).at[first / 4u + 1u] = uvec4(0);
        }
    }
    args.runs.at[index].axis = best.axis;
    args.runs.at[index].right_bin = best.right_bin;
    args.runs.at[index].left_count = best.left_count;
    uint link = add_node(tree, run.link, run.first + best.left_count);
    // The parents' half of the table is free for the next level.
    start_run(run.tree, run.first, best.left_count, link, TreeRuns(args.parent_runs), args.level + 1u);
    start_run(run.tree, run.first + best.left_count, run.count - best.left_count, link + 1u, TreeRuns(args.parent_runs),
              args.level + 1u);
}

// The best of the three planes through `middle`, which is the mean of the items' centres. Its cost is in triangle
// tests.
Split split_small_run(uint first, uint count, uint most, out vec3 middle) {
    middle = vec3(0);
    for (uint i = first; i < first + count; i++) middle += center_of(args.sorted.at[i]) / float(count);
    Box lefts[3] = Box[](EMPTY_BOX, EMPTY_BOX, EMPTY_BOX), rights[3] = lefts;
    uvec3 left_counts = uvec3(0);
    for (uint i = first; i < first + count; i++) {
        gpu_tree_item item = args.sorted.at[i];
        bvec3 is_left = lessThan(center_of(item), middle);
        left_counts += uvec3(is_left);
        [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
            if (is_left[axis])
                lefts[axis] = merged(lefts[axis], Box(item.low, item.high));
            else
                rights[axis] = merged(rights[axis], Box(item.low, item.high));
        }
    }
    float area = max(half_area(merged(lefts[0], rights[0])), 1e-37);
    Split best = Split(NO_INDEX, 0u, count / 2u, FARTHEST);
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
        float tests = half_area(lefts[axis]) * float(left_counts[axis]) +
                      half_area(rights[axis]) * float(count - left_counts[axis]);
        consider(best, Split(axis, 0u, left_counts[axis], NODE_COST + tests / area), count, FARTHEST, most);
    }
    return best;
}

void partition_run(uint first, uint count, uint axis, float middle) {
    for (uint i = first, left_end = first; i < first + count; i++) {
        gpu_tree_item item = args.sorted.at[i];
        if (!(center_of(item)[axis] < middle)) continue;
        args.sorted.at[i] = args.sorted.at[left_end];
        args.sorted.at[left_end++] = item;
    }
}

void add_leaf(gpu_tree tree, uint first, uint count, uint link) {
    tree.nodes.at[child_word(link)] = LEAF_BIT | (first - tree.first_item) << LEAF_COUNT_BITS | count;
    for (uint i = first; i < first + count; i++)
        tree.entries.at[i - tree.first_item] =
            uvec4(args.sorted.at[i].name, args.sorted.at[i].second_name, 0, i == first ? link : NO_INDEX);
}

void finish_run(uvec4 small_run) {
    gpu_tree tree = args.trees.at[small_run.x];
    uvec4 stack[SMALL_RUN_LEVELS + 1u]; // the first item, the count, the link and the levels left
    stack[0] = uvec4(small_run.yzw, SMALL_RUN_LEVELS);
    for (uint top = 1u, step = 0u; top > 0u && step < 2u * SMALL_RUN; step++) {
        uvec4 run = stack[--top];
        vec3 middle;
        Split split = split_small_run(run.x, run.y, 1u << max(run.w, 1u) - 1u, middle);
        if (run.y <= args.max_leaf_items && run.z != ROOT_LINK && float(run.y) <= split.cost) {
            add_leaf(tree, run.x, run.y, run.z);
            continue;
        }
        if (split.axis != NO_INDEX) partition_run(run.x, run.y, split.axis, middle[split.axis]);
        uint link = add_node(tree, run.z, run.x + split.left_count);
        stack[top++] = uvec4(run.x + split.left_count, run.y - split.left_count, link + 1u, run.w - 1u);
        stack[top++] = uvec4(run.x, split.left_count, link, run.w - 1u);
    }
}

void main() {
    if (VARIANT == BUILD_ROOTS) FOR_EACH_THREAD(i, args.tree_count) start_tree(i);
    if (VARIANT == BUILD_ASSIGN) FOR_EACH_THREAD(i, args.item_count) assign(i);
    if (VARIANT == BUILD_BIN) FOR_EACH_THREAD(i, args.item_count) bin(i);
    if (VARIANT == BUILD_SPLIT) FOR_EACH_THREAD(i, args.run_count) split_run(i);
    if (VARIANT == BUILD_FINISH) FOR_EACH_THREAD(i, args.small_runs.at[0].x) finish_run(args.small_runs.at[1u + i]);
}
