#version 460
// One thread a vertex, of any of the poses: morphs, then skins.
#include "render/material/surface.glsl"
#include "render/scene/args.h"

KERNEL_ARGS(gpu_pose_args);
layout(local_size_x = GROUP_SIZE) in;

mat4x3 skin_matrix(gpu_pose pose, gpu_primitive rest, uint vertex) {
    mat3x4 sum = mat3x4(0);
    for (uint i = vertex * rest.influences; i < (vertex + 1u) * rest.influences; i++) {
        float weight = rest.joint_weights.at[i];
        if (weight == 0.0) continue;
        uint joint = rest.joints.at[i / 2u] >> i % 2u * 16u & 0xffffu;
        for (uint quad = 0u; quad < 3u; quad++) sum[quad] += weight * pose.joint_columns.at[3u * joint + quad];
    }
    return mat4x3(sum[0], sum[1], sum[2]);
}

// Also writes the attributes that skinning leaves alone.
void morph(gpu_pose pose, gpu_primitive rest, gpu_primitive posed, uint vertex, inout vec3 position, inout vec3 normal,
           inout vec4 tangent) {
    vec4 uvs = vertex_uvs(pose.rest, vertex), color = vec4(0);
    if (!is_null(posed.colors)) color = rest.colors.at[vertex];
    uint i = 0u;
    do {
        float weight = pose.morph_weights.at[i];
        gpu_morph_target target = rest.targets.at[i];
        if (weight == 0.0) continue;
        if (!is_null(target.positions)) position += weight * target.positions.at[vertex];
        if (!is_null(target.normals)) normal += weight * target.normals.at[vertex];
        if (!is_null(target.tangents)) tangent.xyz += weight * target.tangents.at[vertex];
        if (!is_null(target.colors)) color += weight * target.colors.at[vertex];
        if (!is_null(target.uvs[0])) uvs.xy += weight * target.uvs[0].at[vertex];
        if (!is_null(target.uvs[1])) uvs.zw += weight * target.uvs[1].at[vertex];
    } while (++i < rest.target_count);
    if (!is_null(posed.colors)) Vec4s(posed.colors).at[vertex] = clamp(color, 0.0, 1.0);
    if (!is_null(posed.uvs[0])) Vec2s(posed.uvs[0]).at[vertex] = uvs.xy;
    if (!is_null(posed.uvs[1])) Vec2s(posed.uvs[1]).at[vertex] = uvs.zw;
}

vec4 skinned_tangent(mat3 skin, vec4 tangent) {
    return vec4(unit_or(skin * tangent.xyz, tangent.xyz), determinant(skin) < 0.0 ? -tangent.w : tangent.w);
}

void pose_vertex(gpu_pose pose, gpu_primitive rest, gpu_primitive posed, uint vertex) {
    vec3 position = rest.positions.at[vertex], normal = vec3(0);
    vec4 tangent = vec4(0);
    Vec3s(posed.previous_positions).at[vertex] = pose.is_new != 0u ? position : posed.positions.at[vertex];
    if (!is_null(rest.normals)) normal = rest.normals.at[vertex];
    if (!is_null(rest.tangents)) tangent = rest.tangents.at[vertex];
    if (rest.target_count > 0u) morph(pose, rest, posed, vertex, position, normal, tangent);
    if (!is_null(pose.joint_columns)) {
        mat4x3 skin = skin_matrix(pose, rest, vertex);
        position = skin * vec4(position, 1);
        normal = unit_or(cofactors(mat3(skin)) * (determinant(mat3(skin)) < 0.0 ? -normal : normal), normal);
        tangent = skinned_tangent(mat3(skin), tangent);
    }
    Vec3s(posed.positions).at[vertex] = position;
    if (!is_null(rest.normals)) Vec3s(posed.normals).at[vertex] = normal;
    if (!is_null(rest.tangents)) Vec4s(posed.tangents).at[vertex] = tangent;
}

// Morphs leave generated tangents alone; shading makes them square to the morphed normal.
void pose_corner_tangents(gpu_pose pose, gpu_primitive rest, gpu_primitive posed, uint meshlet, uint place) {
    if (place >= rest.meshlets.at[meshlet].element_count) return;
    Element element = element_of(gpu_draw(pose.rest, 0u, 0u), meshlet, place);
    for (uint i = 0u; i < 3u; i++) {
        uint corner = 3u * rest.element_indices.at[element.index] + i;
        uvec2 words = rest.corner_tangents.at[corner];
        if (!is_null(pose.joint_columns)) {
            vec4 tangent = skinned_tangent(mat3(skin_matrix(pose, rest, element.vertices[i])), unpack_tangent(words));
            words = uvec2(packSnorm2x16(tangent.xy), packSnorm2x16(tangent.zw));
        }
        WordPairs(posed.corner_tangents).at[corner] = words;
    }
}

void main() {
    uint group = gl_WorkGroupID.x, thread = gl_LocalInvocationID.x;
    do {
        uint index = 0u;
        FIND_LAST(index, args.pose_count, i, args.poses.at[i].first_group <= group)
        gpu_pose pose = args.poses.at[index];
        gpu_primitive rest = pose.rest.at[0], posed = pose.posed.at[0];
        uint part = group - pose.first_group;
        if (part * GROUP_SIZE + thread < rest.vertex_count) pose_vertex(pose, rest, posed, part * GROUP_SIZE + thread);
        if (!is_null(rest.corner_tangents) && part < rest.meshlet_count)
            pose_corner_tangents(pose, rest, posed, part, thread);
        group += gl_NumWorkGroups.x;
    } while (group < args.group_count);
}
