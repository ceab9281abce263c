#version 460
// One thread a vertex: morphs, then skins.
#include "render/material/surface.glsl"

TUFF_ARGS(gpu_pose_args);
layout(local_size_x = GROUP_SIZE) in;

mat4x3 skin_matrix(uint vertex) {
    mat4x3 skin = mat4x3(0);
    for (uint i = vertex * args.influences; i < (vertex + 1u) * args.influences; i++) {
        float weight = args.joint_weights.at[i];
        if (weight == 0.0) continue;
        uint joint = args.joints.at[i / 2u] >> i % 2u * 16u & 0xffffu;
        for (uint column = 0u; column < 4u; column++) skin[column] += weight * args.joint_columns.at[4u * joint + column].xyz;
    }
    return skin;
}

// Also writes the attributes that skinning leaves alone.
void morph(gpu_primitive posed, uint vertex, inout vec3 position, inout vec3 normal, inout vec4 tangent) {
    vec4 uvs = vertex_uvs(Primitives(args.rest), vertex), color = vec4(0);
    if (!is_null(posed.colors)) color = args.rest.at[0].colors.at[vertex];
    uint i = 0u;
    do {
        float weight = args.morph_weights.at[i];
        gpu_morph_target target = args.targets.at[i];
        if (weight == 0.0) continue;
        if (!is_null(target.positions)) position += weight * target.positions.at[vertex];
        if (!is_null(target.normals)) normal += weight * target.normals.at[vertex];
        if (!is_null(target.tangents)) tangent.xyz += weight * target.tangents.at[vertex];
        if (!is_null(target.colors)) color += weight * target.colors.at[vertex];
        if (!is_null(target.uvs[0])) uvs.xy += weight * target.uvs[0].at[vertex];
        if (!is_null(target.uvs[1])) uvs.zw += weight * target.uvs[1].at[vertex];
    } while (++i < args.target_count);
    if (!is_null(posed.colors)) Vec4s(posed.colors).at[vertex] = clamp(color, 0.0, 1.0);
    if (!is_null(posed.uvs[0])) Vec2s(posed.uvs[0]).at[vertex] = uvs.xy;
    if (!is_null(posed.uvs[1])) Vec2s(posed.uvs[1]).at[vertex] = uvs.zw;
}

void pose_vertex(gpu_primitive rest, gpu_primitive posed, uint vertex) {
    vec3 position = rest.positions.at[vertex], normal = vec3(0);
    vec4 tangent = vec4(0);
    if (!is_null(rest.normals)) normal = rest.normals.at[vertex];
    if (!is_null(rest.tangents)) tangent = rest.tangents.at[vertex];
    if (args.target_count > 0u) morph(posed, vertex, position, normal, tangent);
    if (args.influences > 0u) {
        mat4x3 skin = skin_matrix(vertex);
        float handedness = determinant(mat3(skin)) < 0.0 ? -1.0 : 1.0;
        position = skin * vec4(position, 1);
        normal = unit_or(cofactors(mat3(skin)) * normal * handedness, normal);
        tangent = vec4(unit_or(mat3(skin) * tangent.xyz, tangent.xyz), tangent.w * handedness);
    }
    Vec3s(posed.positions).at[vertex] = position;
    if (!is_null(rest.normals)) Vec3s(posed.normals).at[vertex] = normal;
    if (!is_null(rest.tangents)) Vec4s(posed.tangents).at[vertex] = tangent;
}

void main() {
    FOR_EACH_THREAD(vertex, args.rest.at[0].vertex_count) pose_vertex(args.rest.at[0], args.posed.at[0], vertex);
}
