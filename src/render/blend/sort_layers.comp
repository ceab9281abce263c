#version 460
// One thread a sample of a layered pixel: sorts that sample's layers, nearest first. Their depths have then served, and
// a hash of their ids takes the first one's place. Blending reads only the first of a pixel's lists with that hash, so
// the others may stay unsorted. VARIANT is the number of samples.
#extension GL_EXT_control_flow_attributes : require

#include "render/blend/layers.glsl"

KERNEL_ARGS(gpu_layers);
layout(local_size_x = GROUP_SIZE, local_size_y_id = 0) in;

const uint FEW = 8u, CHILDREN = 4u;

shared uint hashes[MULTISAMPLES][GROUP_SIZE];

#define LAYER(i) args.pool.at[start + (i) * STRIP]

bool is_farther(uvec2 a, uvec2 b) {
    return a.y < b.y || (a.y == b.y && a.x < b.x);
}

// Moves `fragment` down a heap of `count` from `node` on, to where the farthest stays on top. A node's children wait
// for memory together.
void sift_down(uint start, uint count, uint node, uvec2 fragment) {
    for (uint first = CHILDREN * node + 1u; first < count; first = CHILDREN * node + 1u) {
        uvec2 farthest = LAYER(first);
        uint child = first;
        [[unroll]] for (uint i = 1u; i < CHILDREN; i++) {
            uvec2 other = LAYER(min(first + i, count - 1u));
            child = is_farther(other, farthest) ? first + i : child;
            farthest = is_farther(other, farthest) ? other : farthest;
        }
        if (!is_farther(farthest, fragment)) break;
        LAYER(node) = farthest;
        node = child;
    }
    LAYER(node) = fragment;
}

uint hash_with(uint hash, uint id) {
    hash = (hash ^ id) * 0x9e3779b1u;
    return hash ^ hash >> 15;
}

void order(inout uvec2 front, inout uvec2 back) {
    bool swaps = is_farther(front, back);
    uvec2 nearer = swaps ? back : front;
    back = swaps ? front : back;
    front = nearer;
}

#define ORDER(a, b, c, d) order(layers[a], layers[b]), order(layers[c], layers[d])

// A short list is loaded at once, and sorted in registers by Batcher's network. Empty places are the farthest.
uint sort_few(uint start, uint count, out uvec2 layers[FEW]) {
    [[unroll]] for (uint i = 0u; i < FEW; i++)
        layers[i] = i < count ? LAYER(i) : uvec2(0);
    ORDER(0, 1, 2, 3), ORDER(0, 2, 1, 3), order(layers[1], layers[2]);
    if (count > 4u) {
        ORDER(4, 5, 6, 7), ORDER(4, 6, 5, 7), order(layers[5], layers[6]);
        ORDER(0, 4, 1, 5), ORDER(2, 6, 3, 7), ORDER(2, 4, 3, 5), ORDER(1, 2, 3, 4), order(layers[5], layers[6]);
    }
    uint hash = count * 0x85ebca6bu;
    [[unroll]] for (uint i = 0u; i < FEW; i++)
        hash = i < count ? hash_with(hash, layers[i].x) : hash;
    return hash;
}

uint sort_many(uint start, uint count) {
    for (uint node = divide_up(count - 1u, CHILDREN); node > 0u; node--)
        sift_down(start, count, node - 1u, LAYER(node - 1u));
    uint hash = count * 0x85ebca6bu;
    while (--count > 0u) {
        uvec2 farthest = LAYER(0u);
        sift_down(start, count, 0u, LAYER(count));
        LAYER(count) = farthest;
        hash = hash_with(hash, farthest.x);
    }
    return hash_with(hash, LAYER(0u).x);
}

// All of a group's threads call this.
bool repeats_earlier_sample(uint hash) {
    if (VARIANT == 1u) return false;
    barrier();
    hashes[gl_LocalInvocationID.y][gl_LocalInvocationID.x] = hash;
    barrier();
    bool repeats = false;
    for (uint i = 0u; i + 1u < VARIANT; i++)
        repeats = repeats || (i < gl_LocalInvocationID.y && hashes[i][gl_LocalInvocationID.x] == hash);
    return repeats;
}

void sort_list(uint start, uint count) {
    uvec2 layers[FEW];
    uint hash = 0u;
    if (count > FEW)
        hash = sort_many(start, count) | 1u;
    else if (count > 0u)
        hash = sort_few(start, count, layers) | 1u;
    if (repeats_earlier_sample(hash) || count > FEW) {
        if (count > 0u) LAYER(0u).y = hash;
        return;
    }
    layers[0].y = hash;
    [[unroll]] for (uint i = 0u; i < FEW; i++)
        if (i < count) LAYER(i) = layers[i];
}

void main() {
    uint pixel_count = args.counters.at[0].strip_count * STRIP;
    FOR_EACH_THREAD(i, divide_up(pixel_count, GROUP_SIZE) * GROUP_SIZE) {
        uvec3 pixel = layered_pixel(args, min(i, pixel_count - 1u));
        List list = list_of(args, strip_index(args, pixel.x + gl_LocalInvocationID.y, pixel.yz), pixel.yz);
        sort_list(list.start, i < pixel_count ? list.count : 0u);
    }
}
