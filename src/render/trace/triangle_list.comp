#version 460
// One thread a triangle: unpacks a primitive's meshlets into a plain list of indices or of corners.
#include "render/shared/geometry.glsl"
#include "render/shared/tracing.h"

TUFF_ARGS(gpu_triangle_list_args);
layout(local_size_x = GROUP_SIZE) in;

void main() {
    FOR_EACH_THREAD(i, args.primitive.at[0].meshlet_count << ELEMENT_BITS) {
        gpu_meshlet meshlet = args.primitive.at[0].meshlets.at[i >> ELEMENT_BITS];
        uint element = i & ((1u << ELEMENT_BITS) - 1u);
        if (element >= meshlet.element_count) continue;
        uvec3 vertices = element_of(gpu_draw(args.primitive, 0u, 0u), i >> ELEMENT_BITS, element).vertices;
        for (uint corner = 0u; corner < 3u; corner++) {
            uint place = 3u * (meshlet.first_element + element) + corner;
            if (VARIANT == LIST_INDICES) {
                args.target.at[place] = vertices[corner];
            } else {
                vec3 world = to_world(args.instance, args.primitive.at[0].positions.at[vertices[corner]]);
                Vec3s(args.target).at[place] = vec3(is_mirrored(args.instance) ? -world.x : world.x, world.yz);
            }
        }
    }
}
