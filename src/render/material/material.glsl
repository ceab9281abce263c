// glTF's material, evaluated at a point of a surface.
#ifndef TUFF_RENDER_MATERIAL_GLSL
#define TUFF_RENDER_MATERIAL_GLSL

#include "render/material/maps.glsl"

// Normals belong to the side that is seen.
struct Material {
    vec3 base_color;
    float coverage;
    bool is_unlit, is_back;
    vec3 normal, face_normal;
    float metallic, roughness, occlusion, ior;
    vec3 emissive;
    vec3 reflectance; // of the dielectric, head on, before `specular`
    float specular;
    float transmission, thickness, dispersion;
    float diffuse_transmission;
    vec3 diffuse_transmission_color;
    vec3 absorption;
    float clearcoat, clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float anisotropy;
    vec3 anisotropy_direction;
    float iridescence, iridescence_ior, iridescence_thickness;
};

// Columns: towards the right of a map, towards its top, and the normal.
mat3 tangent_frame(Materials material, uint slot, Surface s) {
    mat3 fallback = basis_around(s.normal);
    vec3 tangent = s.tangent.xyz;
    float handedness = s.tangent.w;
    if (handedness == 0.0) {
        mat2 uv = mat2(s.uv_steps[0].xy, s.uv_steps[1].xy);
        if (has_map(material, slot)) {
            gpu_map map = material.at[0].maps[slot];
            uv = mat2(map_coordinates(map, s.uv_steps[0], 0.0), map_coordinates(map, s.uv_steps[1], 0.0));
        }
        float orientation = sign(determinant(uv));
        tangent = unit_or(s.steps * vec2(uv[1].y, -uv[0].y) * orientation, fallback[0]);
        vec3 down = s.steps * vec2(-uv[1].x, uv[0].x) * orientation;
        handedness = dot(cross(s.normal, tangent), down) > 0.0 ? -1.0 : 1.0;
    }
    tangent = unit_or(tangent - s.normal * dot(tangent, s.normal), fallback[0]);
    return mat3(tangent, cross(s.normal, tangent) * (handedness < 0.0 ? -1.0 : 1.0), s.normal);
}

vec4 material_map(Materials material, uint slot, Surface s) {
    return has_feature(FEATURE_MAPS) ? read_map(material, slot, s.coordinates) : vec4(1);
}

vec3 mapped_normal(Materials material, uint slot, float scale, Surface s) {
    if (!has_feature(FEATURE_MAPS) || !has_map(material, slot)) return s.normal;
    vec3 local = (material_map(material, slot, s).xyz * 2.0 - 1.0) * vec3(scale, scale, 1);
    return unit_or(tangent_frame(material, slot, s) * local, s.normal);
}

void read_dielectric(Materials material, Surface s, inout Material m) {
    m.ior = material.at[0].ior;
    if (has_flag(material, MATERIAL_SPECULAR_GLOSSINESS)) {
        vec4 texel = material_map(material, MAP_SPECULAR_GLOSSINESS, s);
        m.reflectance = min(material.at[0].specular_color * texel.rgb, 1.0);
        m.roughness = 1.0 - (1.0 - m.roughness) * texel.a;
        m.specular = 1.0;
        m.metallic = 0.0;
        return;
    }
    vec3 tint = material.at[0].specular_color * material_map(material, MAP_SPECULAR_COLOR, s).rgb;
    m.reflectance = min(square((m.ior - 1.0) / (m.ior + 1.0)) * tint, 1.0);
    m.specular = material.at[0].specular * material_map(material, MAP_SPECULAR, s).a;
}

void read_extensions(Materials material, Surface s, inout Material m) {
    m.transmission = m.thickness = m.clearcoat = m.clearcoat_roughness = m.sheen_roughness = 0.0;
    m.anisotropy = m.iridescence = m.iridescence_ior = m.iridescence_thickness = 0.0;
    m.absorption = m.sheen_color = m.anisotropy_direction = vec3(0);
    m.clearcoat_normal = s.normal;
    m.dispersion = has_feature(FEATURE_DISPERSION) ? material.at[0].dispersion : 0.0;
    m.diffuse_transmission = 0.0;
    m.diffuse_transmission_color = vec3(0);

    if (has_feature(FEATURE_TRANSMISSION) && material.at[0].transmission > 0.0) {
        m.transmission = material.at[0].transmission * material_map(material, MAP_TRANSMISSION, s).r;
        m.thickness = material.at[0].thickness * material_map(material, MAP_THICKNESS, s).g * s.scale;
        m.absorption = material.at[0].absorption;
    }
    if (has_feature(FEATURE_DIFFUSE_TRANSMISSION) && material.at[0].diffuse_transmission > 0.0) {
        m.diffuse_transmission =
            material.at[0].diffuse_transmission * material_map(material, MAP_DIFFUSE_TRANSMISSION, s).a;
        m.diffuse_transmission_color =
            material.at[0].diffuse_transmission_color * material_map(material, MAP_DIFFUSE_TRANSMISSION_COLOR, s).rgb;
    }
    if (has_feature(FEATURE_CLEARCOAT) && material.at[0].clearcoat > 0.0) {
        m.clearcoat = material.at[0].clearcoat * material_map(material, MAP_CLEARCOAT, s).r;
        m.clearcoat_roughness =
            material.at[0].clearcoat_roughness * material_map(material, MAP_CLEARCOAT_ROUGHNESS, s).g;
        m.clearcoat_normal = mapped_normal(material, MAP_CLEARCOAT_NORMAL, material.at[0].clearcoat_normal_scale, s);
    }
    if (has_feature(FEATURE_SHEEN) && largest(material.at[0].sheen_color) > 0.0) {
        m.sheen_color = material.at[0].sheen_color * material_map(material, MAP_SHEEN_COLOR, s).rgb;
        m.sheen_roughness = material.at[0].sheen_roughness * material_map(material, MAP_SHEEN_ROUGHNESS, s).a;
    }
    if (has_feature(FEATURE_ANISOTROPY) && material.at[0].anisotropy > 0.0) {
        vec3 texel =
            has_map(material, MAP_ANISOTROPY) ? material_map(material, MAP_ANISOTROPY, s).rgb : vec3(1, 0.5, 1);
        vec2 turn = material.at[0].anisotropy_direction;
        vec2 direction = mat2(turn.x, turn.y, -turn.y, turn.x) * (texel.rg * 2.0 - 1.0);
        uint frame_slot = has_map(material, MAP_NORMAL) ? MAP_NORMAL : MAP_ANISOTROPY;
        m.anisotropy = material.at[0].anisotropy * texel.b;
        m.anisotropy_direction = tangent_frame(material, frame_slot, s) * vec3(direction, 0);
    }
    if (has_feature(FEATURE_IRIDESCENCE) && material.at[0].iridescence > 0.0) {
        m.iridescence = material.at[0].iridescence * material_map(material, MAP_IRIDESCENCE, s).r;
        m.iridescence_ior = material.at[0].iridescence_ior;
        m.iridescence_thickness =
            mix(material.at[0].iridescence_thickness_min, material.at[0].iridescence_thickness_max,
                material_map(material, MAP_IRIDESCENCE_THICKNESS, s).g);
    }
}

Material read_material(Materials material, Surface s, bool either_side) {
    Material m;
    vec4 base = s.color * material_map(material, MAP_BASE_COLOR, s);
    m.base_color = max(base.rgb, 0.0);
    m.coverage = coverage_of(material, base.a);
    m.is_unlit = s.is_unlit || has_flag(material, MATERIAL_UNLIT);
    vec4 metallic_roughness = material_map(material, MAP_METALLIC_ROUGHNESS, s);
    m.metallic = material.at[0].metallic * metallic_roughness.b;
    m.roughness = material.at[0].roughness * metallic_roughness.g;
    float occlusion = metallic_roughness.r;
    if (!has_flag(material, MATERIAL_PACKS_OCCLUSION)) occlusion = material_map(material, MAP_OCCLUSION, s).r;
    m.occlusion = mix(1.0, occlusion, material.at[0].occlusion_strength);
    m.emissive = material.at[0].emissive * material_map(material, MAP_EMISSIVE, s).rgb;
    m.normal = mapped_normal(material, MAP_NORMAL, material.at[0].normal_scale, s);
    m.face_normal = s.face_normal;
    read_dielectric(material, s, m);
    read_extensions(material, s, m);

    m.is_back = (either_side || has_flag(material, MATERIAL_DOUBLE_SIDED)) && dot(s.face_normal, s.to_eye) < 0.0;
    if (m.is_back) {
        m.normal = -m.normal;
        m.face_normal = -m.face_normal;
        m.clearcoat_normal = -m.clearcoat_normal;
    }
    return m;
}

// A camera sees only the fronts of single-sided surfaces, whatever rounding says at a silhouette; other rays, and
// slices that are double-sided, meet `either_side`.
Material material_at(gpu_scene scene, Surface s, bool either_side) {
    Material m;
    SCALARIZE(index, s.material, m = read_material(material_pointer(scene, index), s, either_side))
    return m;
}

// For red, green and blue, as KHR_materials_dispersion suggests.
vec3 dispersed_iors(Material m) {
    return max(m.ior + (m.ior - 1.0) * 0.025 * m.dispersion * vec3(-1, 0, 1), 1.0);
}

// An unlit material has no emission, but a line or point that only lacks normals keeps its own.
vec3 unlit_color(Material m) {
    return m.base_color + m.emissive;
}

// Where to ask whether a punctual light is shadowed. Where it grazes a coarse mesh, the facets would shadow the smooth
// surface that they stand for.
vec3 shadow_receiver(Surface s, Material m, float facing) {
    return s.position + (m.is_back || facing < 0.0 ? 0.0 : saturate(1.5 - 2.0 * facing)) * s.bulge;
}

#endif
