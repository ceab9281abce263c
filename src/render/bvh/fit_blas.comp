#version 460
// One thread an entry: reads a leaf's triangles from their mesh as it is posed now, and fits the boxes above them.
#include "render/bvh/blas.glsl"

KERNEL_ARGS(gpu_blas_args);
layout(local_size_x = GROUP_SIZE) in;

Box write_triangle(gpu_blas blas, uint place) {
    uvec2 names = blas.entries.at[place].xy;
    Element triangle = element_of(gpu_draw(primitive_of(blas, names.x), 0u, 0u), names.y >> ELEMENT_BITS,
                                  names.y & ((1u << ELEMENT_BITS) - 1u));
    mat3 corners = corners_in_blas(blas, triangle);
    blas.entries.at[place].z = triangle.index;
    for (uint i = 0u; i < 3u; i++)
        blas.triangles.at[3u * place + i] = uvec4(floatBitsToUint(corners[i]), triangle.vertices[i]);
    return box_around(corners);
}

void fit(uint item) {
    uint found = 0u;
    FIND_LAST(found, args.blas_count, i, args.blases.at[i].first_item <= item)
    gpu_blas blas = args.blases.at[found];
    uint place = item - blas.first_item, link = blas.entries.at[place].w;
    if (has_feature(BLAS_FOR_RAY_QUERIES)) {
        write_triangle(blas, place);
    } else if (link != NO_INDEX) {
        Box box = EMPTY_BOX;
        uint count = Words(blas.root).at[child_word(link)] & ((1u << LEAF_COUNT_BITS) - 1u);
        for (uint i = 0u; i < count; i++) box = merged(box, write_triangle(blas, place + i));
        fit_upward(blas.root, blas.triangle_count, link, box);
    }
}

void main() {
    FOR_EACH_THREAD(item, args.triangle_count) fit(item);
}
