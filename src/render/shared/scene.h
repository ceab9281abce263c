// The scene as shaders see it. World positions are relative to an origin near the scene, to keep floats precise.
#ifndef TUFF_RENDER_SHARED_SCENE_H
#define TUFF_RENDER_SHARED_SCENE_H

#include "render/shared/language.h"

// The same as tuff_shape.
#define SHAPE_TRIANGLES 0u
#define SHAPE_LINES 1u
#define SHAPE_POINTS 2u

// The same as tuff_meshlet.
SHARED_STRUCT(gpu_meshlet) {
    uint first_vertex, first_element, vertex_count, element_count;
    vec3 center;
    float radius;
    vec3 cone_axis;
    float cone_cutoff;
};
SHARED_READ_POINTER(Meshlets, gpu_meshlet, 16);

SHARED_STRUCT(gpu_primitive) {
    Meshlets meshlets;
    ReadWords meshlet_vertices, elements;
    ReadVec3s positions;
    uint meshlet_count, shape, material, vertex_count;
    vec3 center;
    float radius;      // negative for a posed primitive, where only the meshlets have bounds
    ReadVec3s normals; // this and the following may be null
    ReadVec4s tangents, colors;
    ReadVec2s uvs[2];
    uint element_count, unused;
};
SHARED_READ_POINTER(Primitives, gpu_primitive, 16);

#define INSTANCE_HIDDEN 1u
#define INSTANCE_MIRRORED 2u

// world = rows * (position - pivot, 1). The pivot keeps vertices that lie far from their own origin exact.
SHARED_STRUCT(gpu_instance) {
    vec4 rows[3];
    vec3 pivot;
    uint flags;
};
SHARED_READ_POINTER(Instances, gpu_instance, 16);

// One primitive of one instance. A world's draws are in instance order, and number its meshlets by a prefix sum.
SHARED_STRUCT(gpu_draw) {
    Primitives primitive;
    uint instance, first_meshlet;
};
SHARED_READ_POINTER(Draws, gpu_draw, 16);

// An id names an element: its meshlet's number in the world, then its place in the meshlet.
#define ELEMENT_BITS 6u
#define MAX_WORLD_MESHLETS (1u << 26)

// The same as tuff_map_slot.
#define MAP_BASE_COLOR 0u
#define MAP_METALLIC_ROUGHNESS 1u
#define MAP_NORMAL 2u
#define MAP_OCCLUSION 3u
#define MAP_EMISSIVE 4u
#define MAP_SPECULAR 5u
#define MAP_SPECULAR_COLOR 6u
#define MAP_TRANSMISSION 7u
#define MAP_THICKNESS 8u
#define MAP_CLEARCOAT 9u
#define MAP_CLEARCOAT_ROUGHNESS 10u
#define MAP_CLEARCOAT_NORMAL 11u
#define MAP_SHEEN_COLOR 12u
#define MAP_SHEEN_ROUGHNESS 13u
#define MAP_ANISOTROPY 14u
#define MAP_IRIDESCENCE 15u
#define MAP_IRIDESCENCE_THICKNESS 16u
#define MAP_SPECULAR_GLOSSINESS 17u
#define MAP_COUNT 18u

SHARED_STRUCT(gpu_map) {
    uint texture_index, sampler_index, uv_set;
    vec3 to_u, to_v;
};

// A material has one class, which says how it is rasterised. Layered ones are blended or transmissive.
#define CLASS_OPAQUE 1u
#define CLASS_MASKED 2u
#define CLASS_LAYERED 4u
#define MATERIAL_ALPHA_MASK 8u
#define MATERIAL_ALPHA_BLEND 16u
#define MATERIAL_DOUBLE_SIDED 32u
#define MATERIAL_UNLIT 64u
#define MATERIAL_SPECULAR_GLOSSINESS 128u
#define MATERIAL_VOLUME 256u // never double-sided, but rays meet its backs from within

// What shading must be able to do. A shader's VARIANT holds those that its materials need, and the rest compile away.
#define FEATURE_MAPS 1u
#define FEATURE_LIGHTS 2u
#define FEATURE_CLEARCOAT 4u
#define FEATURE_SHEEN 8u
#define FEATURE_ANISOTROPY 16u
#define FEATURE_IRIDESCENCE 32u
#define FEATURE_TRANSMISSION 64u
#define FEATURE_REFRACTION 128u // transmission that bends or blurs
#define FEATURE_LINES 256u      // and points

SHARED_STRUCT(gpu_material) {
    uint flags, map_mask;
    float metallic, roughness;
    vec4 base_color;
    vec3 emissive;
    float alpha_cutoff;
    vec3 specular_color;
    float specular;
    float ior, normal_scale, occlusion_strength, transmission;
    vec3 absorption; // per unit of length
    float thickness;
    vec3 sheen_color;
    float sheen_roughness;
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale, anisotropy;
    float iridescence, iridescence_ior, iridescence_thickness_min, iridescence_thickness_max;
    vec2 anisotropy_direction;
    gpu_map maps[MAP_COUNT];
};
SHARED_READ_POINTER(Materials, gpu_material, 16);
#define MATERIAL_BYTES 800u

SHARED_STRUCT(gpu_scene) {
    Draws draws;
    Instances instances;
    Materials materials;
};

// The same as tuff_light_kind.
#define LIGHT_DIRECTIONAL 0u
#define LIGHT_POINT 1u
#define LIGHT_SPOT 2u

SHARED_STRUCT(gpu_light) {
    vec3 position;
    float range; // FARTHEST if it has none
    vec3 direction;
    uint kind;
    vec3 intensity;
    float cone_scale, cone_offset;
    // A directional light's place among its kind; for the others, their first shadow map and whether 1 or 6 follow.
    uint shadow, shadow_faces, unused;
};
SHARED_READ_POINTER(Lights, gpu_light, 16);

#endif
