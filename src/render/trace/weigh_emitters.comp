#version 460
// The weight of each emissive triangle: its area times its mean brightness.
#include "render/trace/distribution.glsl"
#include "render/trace/triangles.glsl"

TUFF_ARGS(gpu_weigh_args);
layout(local_size_x = GROUP_SIZE) in;

void main() {
    FOR_EACH_THREAD(i, args.distribution.count) {
        Element element = emitter_element(args.scene, TracedDraws(args.traced_draws), args.world, i);
        Materials material = material_pointer(args.scene, element.primitive.at[0].material);
        mat3x4 uvs = corner_uvs(element);
        Coordinates whole = Coordinates(uvs * vec3(1.0 / 3.0), uvs[1] - uvs[0], uvs[2] - uvs[0]);
        // The blurred map may miss a bright spot, so no triangle is left out altogether.
        vec3 mean = material.at[0].emissive * (read_map(material, MAP_EMISSIVE, whole).rgb + 0.002);
        vec3 area = area_vector(corners_in_world(element, args.scene.instances.at[element.instance]));
        Floats(args.distribution.nodes).at[weight_place(args.distribution, i)] = luminance(mean) * dot(area, unit_or(area, vec3(0)));
    }
}
