// A point on a surface, with its vertex attributes interpolated. Every mode describes its hits this way.
#ifndef TUFF_RENDER_SURFACE_GLSL
#define TUFF_RENDER_SURFACE_GLSL

#include "render/shared/geometry.glsl"
#include "render/shared/scalarize.glsl"

// Both sets of texture coordinates, and how they change across a sample.
struct Coordinates {
    vec4 uv, dx, dy;
};

// Vectors are in the world and belong to the front side.
struct Surface {
    vec3 position, to_eye;
    vec3 face_normal, normal;
    vec4 tangent; // all zero if the mesh has none
    // Two steps along the surface, and what they do to the texture coordinates. Missing tangents follow from them.
    mat2x3 steps;
    mat2x4 uv_steps;
    Coordinates coordinates;
    vec4 color;  // the vertices' colour times the base colour's factor
    vec3 bulge;  // to the curved surface that the vertex normals suggest
    float scale; // of the instance, along the normal
    uint material;
    bool has_face; // it is no line or point
    bool is_unlit; // a line or point without normals
};

// Materials are passed by pointer: a copy would put all their maps in registers.
Materials material_pointer(gpu_scene scene, uint index) {
    return Materials(uint64_t(scene.materials) + uint64_t(index) * uint64_t(MATERIAL_BYTES));
}

vec4 base_color_factor(Materials material, gpu_instance instance) {
    return (instance.flags & INSTANCE_HAS_COLOR) != 0u ? instance.color : material.at[0].base_color;
}

// A missing set is read from somewhere harmless, because lavapipe would not skip so short a branch.
mat3x2 uvs_at(Primitives primitive, uint set, uvec3 vertices) {
    if (set > 0u && has_feature(FEATURE_PLAIN_MAPS)) return mat3x2(0);
    ReadVec2s uvs = primitive.at[0].uvs[set];
    bool is_missing = is_null(uvs);
    uvs = ReadVec2s(is_missing ? uint64_t(primitive) : uint64_t(uvs));
    mat3x2 values = CORNER_VALUES(mat3x2, uvs, is_missing ? uvec3(0) : vertices);
    return is_missing ? mat3x2(0) : values;
}

vec4 vertex_uvs(Primitives primitive, uint vertex) {
    return vec4(uvs_at(primitive, 0u, uvec3(vertex))[0], uvs_at(primitive, 1u, uvec3(vertex))[0]);
}

mat3x4 corner_uvs(Element element) {
    mat3x2 first = uvs_at(element.primitive, 0u, element.vertices),
           second = uvs_at(element.primitive, 1u, element.vertices);
    return mat3x4(first[0], second[0], first[1], second[1], first[2], second[2]);
}

mat3x4 corner_colors(Element element) {
    ReadVec4s colors = element.primitive.at[0].colors;
    if (is_null(colors)) return mat3x4(vec4(1), vec4(1), vec4(1));
    return CORNER_VALUES(mat3x4, colors, element.vertices);
}

// Exact where the corners agree, so that an alpha of 1 stays 1.
vec4 interpolate(mat3x4 values, vec3 weights) {
    return values[0] + (values[1] - values[0]) * weights.y + (values[2] - values[0]) * weights.z;
}

Coordinates coordinates_at(mat3x4 uvs, Hit hit, float footprint) {
    mat2x4 steps = mat2x4(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    return Coordinates(interpolate(uvs, hit.weights), steps * hit.weights_dx.yz * footprint,
                       steps * hit.weights_dy.yz * footprint);
}

vec4 unpack_tangent(uvec2 words) {
    return vec4(unpackSnorm2x16(words.x), unpackSnorm2x16(words.y));
}

// The mesh's own tangents or generated ones, or zeros. glTF has tangents ignored where normals are missing.
mat3x4 corner_tangents(Element element, Materials material) {
    gpu_primitive primitive = element.primitive.at[0];
    if (is_null(primitive.normals)) return mat3x4(0);
    if (!is_null(primitive.tangents)) return CORNER_VALUES(mat3x4, primitive.tangents, element.vertices);
    if (primitive.tangent_key == 0u || primitive.tangent_key != material.at[0].tangent_key) return mat3x4(0);
    uint first = 3u * primitive.element_indices.at[element.index];
    ReadWordPairs packed = primitive.corner_tangents;
    return mat3x4(unpack_tangent(packed.at[first]), unpack_tangent(packed.at[first + 1u]),
                  unpack_tangent(packed.at[first + 2u]));
}

vec4 tangent_to_world(gpu_instance instance, vec4 tangent) {
    if (tangent == vec4(0)) return tangent;
    return vec4(linear_part(instance.rows) * tangent.xyz, (tangent.w < 0.0) != is_mirrored(instance) ? -1.0 : 1.0);
}

// How much the instance stretches what comes to lie along a unit direction of the world.
float scale_along(gpu_instance instance, vec3 direction) {
    mat3 m = linear_part(instance.rows);
    vec3 unstretched = direction * cofactors(m);
    return abs(determinant(m)) / max(dot(unstretched, unit_or(unstretched, vec3(0))), 1e-37);
}

bool is_triangle(Primitives primitive) {
    return !has_feature(FEATURE_LINES) || primitive.at[0].shape == SHAPE_TRIANGLES;
}

// `corners` are in the world.
Surface surface_at(gpu_scene scene, Element element, gpu_instance instance, mat3 corners, Hit hit, vec3 to_eye,
                   float footprint) {
    gpu_primitive primitive = element.primitive.at[0];
    bool is_flat = is_null(primitive.normals), has_face = is_triangle(element.primitive);
    Surface s;
    s.to_eye = to_eye;
    s.material = material_index(element.primitive, instance);
    Materials material = material_pointer(scene, s.material);
    s.has_face = has_face;
    s.is_unlit = is_flat && !has_face;
    s.color = base_color_factor(material, instance);
    if (!is_null(primitive.colors)) s.color *= interpolate(corner_colors(element), hit.weights);

    // Edges from the mesh keep the precision that a distant placement would round away.
    mat3 local = corners_in_mesh(element);
    s.steps = linear_part(instance.rows) * mat2x3(local[1] - local[0], local[2] - local[0]);
    s.position = corners[0] + s.steps * hit.weights.yz;
    vec3 area = cross(s.steps[0], s.steps[1]);
    s.face_normal = has_face ? unit_or(is_mirrored(instance) ? -area : area, to_eye) : to_eye;
    s.normal = s.face_normal;
    s.bulge = vec3(0);
    if (!is_flat) {
        mat3 normals = CORNER_VALUES(mat3, primitive.normals, element.vertices);
        for (int i = 0; i < 3; i++) {
            normals[i] = unit_or(normal_to_world(instance, normals[i]), s.face_normal);
            // Hanika, "Hacking the shadow terminator".
            s.bulge -= hit.weights[i] * min(dot(s.position - corners[i], normals[i]), 0.0) * normals[i];
        }
        s.normal = normalize_or(normals * hit.weights, s.face_normal);
        if (!has_face) s.face_normal = s.normal;
    }

    s.scale = has_feature(FEATURE_TRANSMISSION) ? scale_along(instance, s.normal) : 1.0;
    s.tangent = vec4(0);
    s.uv_steps = mat2x4(0);
    s.coordinates = Coordinates(vec4(0), vec4(0), vec4(0));
    if (has_feature(FEATURE_MAPS | FEATURE_ANISOTROPY)) {
        mat3x4 uvs = corner_uvs(element);
        s.uv_steps = mat2x4(uvs[1] - uvs[0], uvs[2] - uvs[0]);
        s.coordinates = coordinates_at(uvs, hit, footprint);
        if (material.at[0].tangent_key != 0u)
            s.tangent = tangent_to_world(instance, corner_tangents(element, material) * hit.weights);
    }
    return s;
}

// What a pixel of a slice shows.
struct Fragment {
    Element element;
    Hit hit;
    Surface surface;
};

Fragment fragment_of(gpu_batch batch, gpu_slice slice, uvec2 pixel, Element element) {
    gpu_instance instance = batch.scene.instances.at[element.instance];
    mat3 corners = corners_in_world(element, instance);
    Hit hit = hit_element(slice, is_triangle(element.primitive), corners_in_view(slice, corners), pixel);
    return Fragment(
        element, hit,
        surface_at(batch.scene, element, instance, corners, hit, -ray_direction(slice, pixel), batch.footprint));
}

Fragment fragment_at(gpu_batch batch, gpu_slice slice, uvec2 pixel, uint id) {
    uint own_draw = find_draw(slice, id >> ELEMENT_BITS);
    Fragment fragment;
    SCALARIZE(draw, own_draw, fragment = fragment_of(batch, slice, pixel, named_element(slice.draws.at[draw], id)))
    fragment.element.primitive = slice.draws.at[own_draw].primitive; // no pointer may leave SCALARIZE
    return fragment;
}

#endif
