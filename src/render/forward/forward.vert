#version 460
#include "render/material/surface.glsl"
#include "render/raster/clip_space.glsl"

#define VARYING out
#include "render/forward/varyings.glsl"

TUFF_ARGS(gpu_forward_args);
#define SHADE args.shade.at[0]

void main() {
    gpu_slice slice = SHADE.batch.slices.at[args.slice];
    slice.center = args.center;
    gpu_draw draw = SHADE.batch.scene.draws.at[args.draw];
    gpu_primitive primitive = draw.primitive.at[0];
    gpu_instance instance = SHADE.batch.scene.instances.at[draw.instance];
    uint vertex, id;
    bool exists = pull_vertex(draw, unmirrored_index(draw, instance, uint(gl_VertexIndex)), vertex, id);

    vec3 world = to_world(instance, primitive.positions.at[vertex]), view = to_view(slice, world);
    gl_Position = exists ? to_clip_space(slice, SHADE.batch.size, view, args.depth_scale) : CLIPPED_AWAY;
    gl_PointSize = 1.0;
    position_and_depth = vec4(world, view.z);
    normal = vec3(0);
    tangent = vec4(0);
    color = vec4(1);
    if (!is_null(primitive.normals)) {
        normal = unit_or(normal_to_world(instance, primitive.normals.at[vertex]), vec3(0));
        if (!is_null(primitive.tangents)) tangent = tangent_to_world(instance, primitive.tangents.at[vertex]);
    }
    if (!is_null(primitive.colors)) color = primitive.colors.at[vertex];
    uvs = inner_uvs = vertex_uvs(draw.primitive, vertex);
}
