#version 460
// One thread an element of a meshlet: lists the triangles of the BLASes that are to be built.
#include "render/bvh/blas.glsl"

KERNEL_ARGS(gpu_blas_args);
layout(local_size_x = GROUP_SIZE) in;

void list(uint meshlet, uint element) {
    uint found = 0u;
    FIND_LAST(found, args.part_count, i, args.parts.at[i].first_meshlet <= meshlet)
    gpu_blas_part part = args.parts.at[found];
    gpu_blas blas = args.blases.at[part.blas];
    Primitives primitive = primitive_of(blas, part.primitive);
    meshlet -= part.first_meshlet;
    if (element >= primitive.at[0].meshlets.at[meshlet].element_count) return;

    Element triangle = element_of(gpu_draw(primitive, 0u, 0u), meshlet, element);
    uint id = meshlet << ELEMENT_BITS | element, place = part.first_triangle + triangle.index;
    if (has_feature(BLAS_FOR_RAY_QUERIES)) {
        blas.entries.at[place] = uvec4(part.primitive, id, 0, NO_INDEX);
        return;
    }
    args.items.at[blas.first_item + place] = tree_item(box_around(corners_in_blas(blas, triangle)), part.primitive, id);
    args.item_trees.at[blas.first_item + place] = part.blas;
}

void main() {
    uint meshlet = gl_WorkGroupID.x;
    do list(meshlet, gl_LocalInvocationID.x);
    while ((meshlet += gl_NumWorkGroups.x) < args.meshlet_count);
}
