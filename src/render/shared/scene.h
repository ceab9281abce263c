// The scene as shaders see it. World positions are relative to their world's origin, to keep floats precise.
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

SHARED_STRUCT(gpu_morph_target) {
    ReadVec3s positions, normals, tangents;
    ReadVec4s colors;
    ReadVec2s uvs[2];
};
SHARED_READ_POINTER(MorphTargets, gpu_morph_target, 8);

// Elements are in the order of their meshlets. An instance that is skinned or morphed has a posed copy of this.
SHARED_STRUCT(gpu_primitive) {
    Meshlets meshlets;
    ReadWords meshlet_vertices, elements;
    ReadVec3s positions;
    uint meshlet_count, shape, material, vertex_count;
    vec3 center;
    float radius;      // negative for a posed primitive, where only the meshlets have bounds
    ReadVec3s normals; // this and the following four may be null
    ReadVec4s tangents, colors;
    ReadVec2s uvs[2];
    ReadWords element_indices; // each element's index in the caller's order
    // In place of missing tangents: MikkTSpace's, as four snorm16 for each corner in the caller's order. They suit the
    // materials that have the same `tangent_key`, which is zero if there are none.
    ReadWordPairs corner_tangents;
    uint tangent_key, element_count;
    ReadVec3s rest_positions, previous_positions; // before posing; under the pose before the latest
    MorphTargets targets;
    ReadWords joints; // two to a word
    ReadFloats joint_weights;
    uint target_count, influences;
};
SHARED_READ_POINTER(Primitives, gpu_primitive, 16);

#define INSTANCE_HIDDEN 1u
#define INSTANCE_MIRRORED 2u
#define INSTANCE_HAS_COLOR 4u
#define INSTANCE_INVALID 8u // hidden, because a GPU array had a value for it that is not finite

// world = rows * (position - pivot, 1). The pivot keeps vertices that lie far from their own origin exact.
SHARED_STRUCT(gpu_instance) {
    vec4 rows[3];
    vec3 pivot;
    uint flags;
    vec4 color;    // replaces the base colour's factor
    uint material; // replaces its primitives' own, unless it is NO_INDEX
    uint segment;
    uint serial, pose_version; // these change with its mesh or world, and with its joints and weights
    vec3 origin;               // its world's, roughly, so that flow can follow when that moves
    uint unused;
};
SHARED_READ_POINTER(Instances, gpu_instance, 16);

// An instance as the host has set it. Each request's own instances follow from these and from its GPU arrays.
SHARED_STRUCT(gpu_instance_source) {
    gpu_instance instance;
    vec3 low;   // with `high`, a box around its posed mesh, less this pivot; low.x > high.x if it draws nothing
    uint world; // its row in the table of worlds
    vec3 high;
    uint unused;
    vec3 anchor; // where its own transform takes the pivot
    uint unused_too;
};
SHARED_READ_POINTER(InstanceSources, gpu_instance_source, 16);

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
#define MAP_DIFFUSE_TRANSMISSION 18u
#define MAP_DIFFUSE_TRANSMISSION_COLOR 19u
#define MAP_COUNT 20u

SHARED_STRUCT(gpu_map) {
    uint texture_index, sampler_index, uv_set;
    uint taps; // for FEATURE_MAP_TAPS: 8 bits for the most taps, then 12 each for samplers that minify and magnify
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
#define MATERIAL_VOLUME 256u // never double-sided, but its backs are met from within
#define MATERIAL_EMITS 512u
#define MATERIAL_MOVES_MAPS 1024u      // some map has a transform, or the second set of coordinates
#define MATERIAL_PACKS_OCCLUSION 2048u // in its metallic-roughness map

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
#define FEATURE_LENSES 512u     // some view's rays are no pinhole's
#define FEATURE_DIFFUSE_TRANSMISSION 1024u
#define FEATURE_DISPERSION 2048u
#define FEATURE_MAP_TAPS 4096u   // on lavapipe: the shader, and not the sampler, filters anisotropically
#define FEATURE_PLAIN_MAPS 8192u // no material has MATERIAL_MOVES_MAPS; a shader is right without this too
#define MAP_FEATURES (FEATURE_MAP_TAPS | FEATURE_PLAIN_MAPS)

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
    float dispersion;
    uint tangent_key;
    vec3 diffuse_transmission_color;
    float diffuse_transmission;
    uint id, unused[3];
    gpu_map maps[MAP_COUNT];
};
SHARED_READ_POINTER(Materials, gpu_material, 16);
#define MATERIAL_BYTES 992u

// The same as tuff_light_kind.
#define LIGHT_DIRECTIONAL 0u
#define LIGHT_POINT 1u
#define LIGHT_SPOT 2u

// In the table, `position` plus `position_low` is absolute. view_light gives a light in its world's terms.
SHARED_STRUCT(gpu_light) {
    vec3 position;
    float range; // FARTHEST if it has none
    vec3 direction;
    uint kind;
    vec3 intensity;
    float cone_scale;
    vec3 position_low;
    float cone_offset;
    // A directional light's place among its kind; for the others, their first shadow map and whether 1 or 6 follow.
    uint shadow, shadow_faces;
    float cone_slope; // the tangent of the outer cone, where one map covers it
    uint unused;
};
SHARED_READ_POINTER(Lights, gpu_light, 16);
#define LIGHT_BYTES 80u // load_light follows this layout

// A run of the table of lights, and the shadow maps that they need.
SHARED_STRUCT(gpu_light_range) {
    uint first, count, sun_count, face_count;
};

#define ALBEDO_TABLE_SIZE 64u

// Without an image, `color` is the radiance from every side.
SHARED_STRUCT(gpu_environment) {
    ReadVec4s pixels;
    uvec2 size;
    vec3 color;
    float cube_scale; // the cubes hold half floats, so their values are scaled into range
    vec2 rotation;    // cosine and sine
    uint specular_cube, diffuse_cube;
    float last_level;
    uint albedo_table, linear_sampler, z_is_up;
};
SHARED_READ_POINTER(Environments, gpu_environment, 16);

SHARED_STRUCT(gpu_world) {
    Draws draws;
    uint draw_count, meshlet_count;
    gpu_light_range lights; // its own
    gpu_far_point origin;
    vec2 environment_rotation;
    vec3 array_origin; // what positions in the caller's GPU arrays are measured from
    uint environment;  // its row in the table of environments
};
SHARED_READ_POINTER(Worlds, gpu_world, 16);

// The box around a world's visible instances, as keys that atomic maxima can grow: of -low, and of high. All zero is
// empty.
SHARED_STRUCT(gpu_world_bounds) {
    uvec3 low, high;
};
SHARED_POINTER(WorldBounds, gpu_world_bounds, 4);

// The tables as one request sees them.
SHARED_STRUCT(gpu_scene) {
    Instances instances;
    Materials materials;
    Lights lights;
    gpu_light_range shared_lights; // those that light every world
};

#endif
