// The two-level BVH as shaders see it, and the arguments of the kernels that build it. A BLAS holds a mesh's triangles,
// and a TLAS a world's instances. Both are binary trees of the same nodes.
#ifndef TUFF_RENDER_BVH_ARGS_H
#define TUFF_RENDER_BVH_ARGS_H

#include "render/scene/args.h"

// A node is four quads of words, and holds its two children's boxes as centres and half sizes, which need fewer
// comparisons than corners do. An empty box has negative sizes. The fourth word of each quad is one of these.
#define NODE_WORDS 16u
#define NODE_CHILD 3u // and four words on, the second child
#define NODE_PARENT 11u
#define NODE_ARRIVALS 15u // counts the children that have been fitted

// A child is a node's index, or LEAF_BIT | first entry << LEAF_COUNT_BITS | count.
#define LEAF_BIT 0x80000000u
#define LEAF_COUNT_BITS 3u
#define MAX_TREE_ITEMS ((1u << 28) - 2u)
#define MAX_LEAF_TRIANGLES 4u

// A link names a place for a child: 2 * node + side.
#define ROOT_LINK 0xfffffffeu

// Runs of items are split by binning, a level at a time, until they are this short. One thread then finishes each.
#define SMALL_RUN 32u
#define SMALL_RUN_LEVELS 10u
#define MAX_BINNED_LEVELS 44u
#define BIN_COUNT 16u
#define BIN_WORDS 8u // the keys of -low and of high, then the count

// A tree of n items has n nodes, of which the first is the root, and n entries. These are the items in the leaves'
// order: two words that name the item, one for the tree's owner, and for the first of a leaf its link, or else
// NO_INDEX.
SHARED_STRUCT(gpu_tree) {
    Words nodes;
    WordQuads entries;
    uint first_item, item_count; // among all the trees that are built together
    uint binned_levels, unused;
};
SHARED_READ_POINTER(Trees, gpu_tree, 16);

SHARED_STRUCT(gpu_tree_item) {
    vec3 low;
    uint name;
    vec3 high;
    uint second_name;
};
SHARED_POINTER(TreeItems, gpu_tree_item, 16);

// A run of more than SMALL_RUN items. No two of one level share first / SMALL_RUN, which is its index.
SHARED_STRUCT(gpu_tree_run) {
    uint tree, first, count, link;
    uint center_keys[6]; // of the box around its items' centres
    uint level_stamp;    // its level plus one
    uint axis;           // of its split; NO_INDEX if it is simply halved
    uint right_bin, left_count, cursors[2];
};
SHARED_POINTER(TreeRuns, gpu_tree_run, 16);

// The VARIANT of build_tree.comp.
#define BUILD_ROOTS 0u
#define BUILD_ASSIGN 1u
#define BUILD_BIN 2u
#define BUILD_SPLIT 3u
#define BUILD_FINISH 4u

SHARED_STRUCT(gpu_build_args) {
    Trees trees;
    TreeItems items, sorted;
    Words item_runs; // at first each item's tree, and NO_INDEX once it is in a small run
    Words item_bins; // a byte for each axis; kept, so that no rounding can make two kernels disagree
    TreeRuns runs, parent_runs;
    Words bins;
    WordQuads small_runs; // their count, then for each its tree, first item, count and link
    uint tree_count, item_count, run_count, level;
    uint max_leaf_items, unused;
};

// An entry is a primitive's index in the mesh, an element's id in the primitive, and its index there. Its triangle is
// three quads: a corner less `origin`, and the vertex's index.
SHARED_STRUCT(gpu_blas) {
    uint64_t root; // its nodes, or with ray queries an acceleration structure
    WordQuads entries, triangles;
    Primitives primitives;
    vec3 origin; // not zero only for a mesh that lies far from its own
    uint primitive_count;
    vec3 center; // with `half_size`, a box around the triangles
    uint triangle_count;
    vec3 half_size;
    uint first_item; // as in its gpu_tree
};
SHARED_READ_POINTER(Blases, gpu_blas, 16);

#define PRIMITIVE_BYTES 176u

// A primitive whose triangles are to be listed. `first_meshlet` is a prefix sum over all of them.
SHARED_STRUCT(gpu_blas_part) {
    uint blas, primitive, first_triangle, first_meshlet;
};
SHARED_READ_POINTER(BlasParts, gpu_blas_part, 16);

// In the VARIANT of the kernels that take these arguments: there are no nodes to build or fit.
#define BLAS_FOR_RAY_QUERIES 1u

SHARED_STRUCT(gpu_blas_args) {
    Blases blases;
    BlasParts parts;
    TreeItems items;
    Words item_trees;
    uint blas_count, part_count, meshlet_count, triangle_count;
};

// An instance that has triangles.
SHARED_STRUCT(gpu_tlas_member) {
    uint instance, world, blas;
    uint first_draw; // in its world
};
SHARED_READ_POINTER(TlasMembers, gpu_tlas_member, 16);

// A member as rays enter it: a point p of the world lies at rows.xyz * (p - rows.w) in its BLAS.
SHARED_STRUCT(gpu_ray_instance) {
    vec4 rows[3];
    uint64_t root;
    ReadWordQuads triangles, entries;
    uint first_draw;
    uint flags; // those that any of its draws has; zero if it is hidden
};
SHARED_POINTER(RayInstances, gpu_ray_instance, 16);
SHARED_READ_POINTER(ReadRayInstances, gpu_ray_instance, 16);

// Beside the CLASS_ and MATERIAL_ bits of a draw's material.
#define DRAW_TRANSMITS (1u << 31)

SHARED_STRUCT(gpu_ray_draw) {
    uint flags;
    float error; // how far from its true place rays may find it, beyond ordinary rounding
};
SHARED_POINTER(RayDraws, gpu_ray_draw, 8);

SHARED_STRUCT(gpu_tlas) {
    ReadWordQuads nodes;
    RayInstances instances; // in the leaves' order
    Draws draws;
    RayDraws ray_draws; // one for each of `draws`
};
SHARED_READ_POINTER(Tlases, gpu_tlas, 16);

SHARED_STRUCT(gpu_tlas_args) {
    gpu_scene scene;
    Tlases tlases; // by the worlds' rows, like `trees`
    Trees trees;
    TlasMembers members;
    Blases blases;
    TreeItems items;
    Words item_trees;
    uint member_count, unused;
};

// A ray's origin or direction is item world * world_step + ray of its array.
SHARED_STRUCT(gpu_cast_args) {
    gpu_scene scene;
    Tlases tlases;
    Worlds worlds;
    InstanceSources sources;
    ReadWords world_rows;
    WordQuads hits; // a tuff_ray_hit is two
    gpu_array origins, directions;
    uint origin_world_step, direction_world_step;
    uint rays_each, first_ray, ray_count;
    uint mount, mount_step; // the first world's instance, or NO_INDEX
    uint culls_backs;
    float t_min, t_max;
};

// In the VARIANT of a kernel that traces, beside the features: some material is masked or blended.
#define TRACE_ALPHA (1u << 31)

#endif
