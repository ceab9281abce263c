#version 460
// One thread an instance: takes its transform from a matrix in GPU memory.
#include "render/shared/geometry.glsl"

TUFF_ARGS(gpu_place_args);
TUFF_POINTER_ALIGNED(PlacedInstances, gpu_instance, 16);
layout(local_size_x = GROUP_SIZE) in;

void main() {
    FOR_EACH_THREAD(index, args.count) {
        gpu_instance instance;
        for (uint row = 0u; row < 3u; row++) {
            for (uint column = 0u; column < 4u; column++)
                instance.rows[row][column] = args.matrices.at[16u * index + 4u * column + row];
            instance.rows[row].w -= args.origin[row];
        }
        instance.pivot = vec3(0);
        instance.flags = args.instances.at[index].flags & INSTANCE_HIDDEN;
        if (determinant(linear_part(instance.rows)) < 0.0) instance.flags |= INSTANCE_MIRRORED;
        PlacedInstances(args.instances).at[index] = instance;
    }
}
