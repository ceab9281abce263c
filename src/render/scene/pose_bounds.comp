#version 460
// One thread a meshlet: a sphere around its posed vertices. A posed meshlet has no cone.
#extension GL_EXT_control_flow_attributes : require

#include "render/scene/args.h"
#include "render/shared/geometry.glsl"

KERNEL_ARGS(gpu_pose_args);
TUFF_POINTER_ALIGNED(PosedMeshlets, gpu_meshlet, 16);
layout(local_size_x = GROUP_SIZE) in;

const uint AT_ONCE = 8u; // vertices that wait for memory together

void main() {
    FOR_EACH_THREAD(number, args.meshlet_count) {
        uint place = 0u;
        FIND_LAST(place, args.pose_count, i, args.poses.at[i].first_meshlet <= number)
        gpu_pose pose = args.poses.at[place];
        uint index = number - pose.first_meshlet;
        gpu_meshlet meshlet = pose.rest.at[0].meshlets.at[index];
        vec3 low = vec3(FARTHEST), high = -low;
        ReadVec3s positions = pose.posed.at[0].positions;
        for (uint first = 0u; first < meshlet.vertex_count; first += AT_ONCE) {
            [[unroll]] for (uint i = 0u; i < AT_ONCE; i++) {
                vec3 position =
                    positions.at[meshlet_vertex(pose.rest, meshlet, min(first + i, meshlet.vertex_count - 1u))];
                low = min(low, position);
                high = max(high, position);
            }
        }
        meshlet.center = 0.5 * (low + high);
        meshlet.radius = length(max(high - meshlet.center, meshlet.center - low));
        meshlet.cone_cutoff = 1.0;
        PosedMeshlets(pose.posed.at[0].meshlets).at[index] = meshlet;
    }
}
