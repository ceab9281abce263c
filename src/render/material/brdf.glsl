// The BRDF: how a material scatters light towards the eye. Each layer passes on exactly what it does not reflect, and
// rough reflections get back what they lose between microfacets (Turquin 2019), so a white surface conserves energy.
#ifndef TUFF_RENDER_BRDF_GLSL
#define TUFF_RENDER_BRDF_GLSL

#include "render/material/iridescence.glsl"
#include "render/material/material.glsl"

// Colours already include what the layers above let through.
struct Brdf {
    mat3 frame; // x is the direction of anisotropy, z the normal
    vec3 view;  // in that frame
    vec2 alpha;
    vec3 diffuse, transmitted;
    vec3 diffuse_transmitted; // the albedo of a Lambertian lobe on the far side
    vec3 head_on, grazing;    // the ends of the specular reflection's Fresnel curve
    vec3 specular_albedo;
    vec3 sheen, sheen_albedo;
    float sheen_alpha;
    mat3 coat_frame;
    vec3 coat_view;
    float coat, coat_albedo, coat_alpha;
    vec3 emissive;
};

// x and y: the albedos of GGX reflections whose Fresnel curves run from 1 to 0 and from 0 to 1. z: that of sheen.
vec3 tabled_albedo(gpu_environment environment, float cos_view, float roughness) {
    const float size = float(ALBEDO_TABLE_SIZE);
    vec2 at = (vec2(sqrt(cos_view), roughness) * (size - 1.0) + 0.5) / size;
    return textureLod(tuff_sampler_2d(environment.albedo_table, environment.linear_sampler), at, 0.0).xyz;
}

// Interpolated and mapped normals can face away from the eye. They are turned just far enough.
vec3 facing_eye(vec3 normal, vec3 to_eye) {
    return normalize_or(normal + to_eye * max(0.01 - dot(normal, to_eye), 0.0), to_eye);
}

// Adds one of the two specular reflections, dielectric or metal, and gives its albedo.
vec3 add_specular(inout Brdf brdf, Material m, vec3 reflectance, float strength, float weight, vec2 table) {
    vec3 head_on = reflectance, grazing = vec3(1);
    if (has_feature(FEATURE_IRIDESCENCE) && m.iridescence > 0.0 && m.iridescence_thickness > 0.0) {
        vec3 film = film_reflectance(reflectance, m.iridescence_ior, m.iridescence_thickness, brdf.view.z);
        head_on = mix(head_on, film, m.iridescence);
        grazing = mix(grazing, film, m.iridescence);
    }
    vec3 gain = strength * (1.0 + head_on * (1.0 / (table.x + table.y) - 1.0));
    vec3 albedo = gain * (head_on * table.x + grazing * table.y);
    brdf.head_on += weight * gain * head_on;
    brdf.grazing += weight * gain * grazing;
    brdf.specular_albedo += weight * albedo;
    return albedo;
}

Brdf brdf_of(Material m, vec3 to_eye, gpu_environment environment) {
    Brdf brdf;
    vec3 normal = facing_eye(m.normal, to_eye);
    brdf.frame = basis_around(normal);
    brdf.alpha = vec2(alpha_of(m.roughness));
    float roughness = m.roughness;
    if (has_feature(FEATURE_ANISOTROPY) && m.anisotropy > 0.0) {
        vec3 across = unit_or(cross(normal, m.anisotropy_direction), brdf.frame[1]);
        brdf.frame = mat3(cross(across, normal), across, normal);
        brdf.alpha.x = mix(brdf.alpha.x, 1.0, square(m.anisotropy));
        roughness = sqrt(sqrt(0.5 * dot(brdf.alpha, brdf.alpha)));
    }
    brdf.view = to_eye * brdf.frame;
    brdf.view.z = clamp(brdf.view.z, 1e-3, 1.0);

    float passed = 1.0;
    brdf.coat = brdf.coat_albedo = 0.0;
    brdf.coat_alpha = alpha_of(m.clearcoat_roughness);
    brdf.coat_frame = brdf.frame;
    brdf.coat_view = brdf.view;
    if (has_feature(FEATURE_CLEARCOAT) && m.clearcoat > 0.0) {
        brdf.coat_frame = basis_around(facing_eye(m.clearcoat_normal, to_eye));
        brdf.coat_view = to_eye * brdf.coat_frame;
        brdf.coat_view.z = clamp(brdf.coat_view.z, 1e-3, 1.0);
        vec2 table = tabled_albedo(environment, brdf.coat_view.z, m.clearcoat_roughness).xy;
        brdf.coat_albedo = m.clearcoat * mix(0.04, 1.0, schlick_weight(brdf.coat_view.z));
        brdf.coat = brdf.coat_albedo / (table.x + table.y);
        passed -= brdf.coat_albedo;
    }
    brdf.emissive = m.emissive * passed;

    brdf.sheen = brdf.sheen_albedo = vec3(0);
    brdf.sheen_alpha = sheen_alpha_of(m.sheen_roughness);
    if (has_feature(FEATURE_SHEEN) && largest(m.sheen_color) > 0.0) {
        float albedo = tabled_albedo(environment, brdf.view.z, m.sheen_roughness).z;
        brdf.sheen = passed * m.sheen_color / max(albedo, 1.0);
        brdf.sheen_albedo = brdf.sheen * albedo;
        passed -= largest(brdf.sheen_albedo);
    }

    vec2 table = tabled_albedo(environment, brdf.view.z, roughness).xy;
    float dielectric = passed * (1.0 - m.metallic);
    brdf.head_on = brdf.grazing = brdf.specular_albedo = vec3(0);
    add_specular(brdf, m, m.base_color, 1.0, passed * m.metallic, table);
    vec3 reflected = add_specular(brdf, m, m.reflectance, m.specular, dielectric, table);
    float entering = dielectric * max(1.0 - largest(reflected), 0.0), scattered = entering * (1.0 - m.transmission);
    brdf.diffuse = m.base_color * (scattered * (1.0 - m.diffuse_transmission));
    brdf.diffuse_transmitted = m.diffuse_transmission_color * (scattered * m.diffuse_transmission);
    brdf.transmitted = m.base_color * (entering * m.transmission);
    return brdf;
}

// The light reflected to the eye for unit irradiance from a direction in the world, the cosine included.
vec3 reflected_light(Brdf brdf, vec3 to_light) {
    vec3 l = to_light * brdf.frame, total = vec3(0);
    if (l.z > 0.0) {
        vec3 h = normalize(l + brdf.view);
        vec3 fresnel = mix(brdf.head_on, brdf.grazing, schlick_weight(dot(h, l)));
        total =
            brdf.diffuse / PI + fresnel * ggx_distribution(h, brdf.alpha) * ggx_visibility(brdf.view, l, brdf.alpha);
        if (has_feature(FEATURE_SHEEN) && largest(brdf.sheen) > 0.0)
            total += brdf.sheen * sheen_distribution(h.z, brdf.sheen_alpha) * sheen_visibility(brdf.view.z, l.z);
        total *= l.z;
    }
    if (has_feature(FEATURE_CLEARCOAT) && brdf.coat > 0.0) {
        l = to_light * brdf.coat_frame;
        vec2 alpha = vec2(brdf.coat_alpha);
        if (l.z > 0.0)
            total += brdf.coat * l.z * ggx_distribution(normalize(l + brdf.coat_view), alpha) *
                     ggx_visibility(brdf.coat_view, l, alpha);
    }
    return total;
}

// A medium that bends light little also blurs it little.
float transmission_roughness(Material m) {
    return m.roughness * saturate(2.0 * m.ior - 2.0);
}

// The same for light that comes through a thin wall: a reflection, mirrored in the wall.
vec3 transmitted_light(Brdf brdf, Material m, vec3 to_light) {
    vec3 l = to_light * brdf.frame * vec3(1, 1, -1);
    if (l.z <= 0.0) return vec3(0);
    vec2 alpha = vec2(alpha_of(transmission_roughness(m)));
    return brdf.transmitted * l.z * ggx_distribution(normalize(l + brdf.view), alpha) *
           ggx_visibility(brdf.view, l, alpha);
}

#endif
