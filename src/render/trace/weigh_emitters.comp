#version 460
// The weight of each emissive triangle: its area times its mean brightness. The groups' y goes through the worlds.
#include "render/trace/distribution.glsl"
#include "render/trace/emitters.glsl"

KERNEL_ARGS(gpu_weigh_args);
layout(local_size_x = GROUP_SIZE) in;

float weight_of(uint world, uint emitter) {
    uint draw;
    Element element = emitter_element(args.emitters.at[world], Draws(args.tlases.at[world].draws), emitter, draw);
    gpu_instance instance = args.scene.instances.at[element.instance];
    Materials material = material_pointer(args.scene, material_index(element.primitive, instance));
    mat3x4 uvs = corner_uvs(element);
    Coordinates whole = Coordinates(uvs * vec3(1.0 / 3.0), uvs[1] - uvs[0], uvs[2] - uvs[0]);
    // The blurred map may miss a bright spot, so no triangle is left out altogether.
    vec3 mean = material.at[0].emissive * (read_map(material, MAP_EMISSIVE, whole).rgb + 0.002);
    float weight = luminance(mean) * safe_length(area_vector(corners_in_world(element, instance)));
    return (instance.flags & INSTANCE_HIDDEN) == 0u && is_finite(vec3(weight)) ? weight : 0.0;
}

void main() {
    uint world = gl_WorkGroupID.y;
    do {
        gpu_distribution triangles = args.emitters.at[world].triangles;
        FOR_EACH_THREAD(i, triangles.count)
        Floats(triangles.nodes).at[weight_place(triangles, i)] = weight_of(world, i);
    } while ((world += gl_NumWorkGroups.y) < args.world_count);
}
