#version 460
#include "render/forward/depth.glsl"
#include "render/material/surface.glsl"
#include "render/raster/clip_space.glsl"

#define VARYING out
#include "render/forward/varyings.glsl"

#include "render/forward/args.glsl"

void main() {
    gpu_slice slice = slice_of_draw(SHADE.batch, args.slice, args.multisamples != 0u);
    gpu_draw draw = slice.draws.at[args.draw];
    gpu_primitive primitive = draw.primitive.at[0];
    gpu_instance instance = SHADE.batch.scene.instances.at[draw.instance];
    Element element;
    uint corner, id;
    bool exists = pull_vertex(draw, unmirrored_index(draw, instance, uint(gl_VertexIndex)), element, corner, id) &&
                  slice.draw_count > 0u && (instance.flags & INSTANCE_HIDDEN) == 0u;
    uint vertex = element.vertices[corner];

    vec3 world = to_world(instance, primitive.positions.at[vertex]), view = to_view(slice, world);
    gl_Position = exists
                      ? to_clip_space(slice, SHADE.batch.size, view, depth_scale_of(SHADE.batch.views.at[slice.view]))
                      : CLIPPED_AWAY;
    gl_PointSize = 1.0;
    position_and_depth = vec4(world, view.z);
    normal = vec3(0);
    tangent = vec4(0);
    color = vec4(1);
    if (!is_null(primitive.normals)) {
        normal = unit_or(normal_to_world(instance, primitive.normals.at[vertex]), vec3(0));
        Materials material = material_pointer(SHADE.batch.scene, material_index(draw.primitive, instance));
        tangent = tangent_to_world(instance, corner_tangents(element, material)[corner]);
    }
    if (!is_null(primitive.colors)) color = primitive.colors.at[vertex];
    uvs = inner_uvs = vertex_uvs(draw.primitive, vertex);
}
