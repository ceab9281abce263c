#version 460
// One draw's elements, once for each slice. Forward mode gets its shadows, layers and AOVs this way.
#include "render/raster/clip_space.glsl"

TUFF_ARGS(gpu_hardware_args);
#define RASTER args.raster.at[0]

layout(location = 0) out float out_depth;
layout(location = 1) flat out uvec2 out_slice_and_id;

void main() {
    uint slice_index = args.first_slice + uint(gl_InstanceIndex), vertex, id;
    gpu_slice slice = RASTER.batch.slices.at[slice_index];
    gpu_draw draw = RASTER.batch.scene.draws.at[args.draw];
    gpu_instance instance = RASTER.batch.scene.instances.at[draw.instance];
    bool exists = pull_vertex(draw, unmirrored_index(draw, instance, uint(gl_VertexIndex)), vertex, id);
    vec3 view = to_view(slice, to_world(instance, draw.primitive.at[0].positions.at[vertex]));
    gl_Position = exists ? to_clip_space(slice, RASTER.batch.size, view) : CLIPPED_AWAY;
    gl_PointSize = 1.0;
    out_depth = view.z;
    out_slice_and_id = uvec2(slice_index, id);
}
