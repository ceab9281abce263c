// Lights a rasterised surface. The including shader defines SHADE as its gpu_shade_args.
#ifndef TUFF_RENDER_LIGHTING_GLSL
#define TUFF_RENDER_LIGHTING_GLSL

#include "render/environment/environment.glsl"
#include "render/material/brdf.glsl"
#include "render/shade/lights.glsl"
#include "render/shadow/shadow.glsl"

// Which sample is being shaded.
struct Site {
    uint view, slice;
    uvec2 pixel;
};

gpu_environment environment_at(Site site) {
    return SHADE.batch.views.at[site.view].environment;
}

// SSAO is known for one sample a pixel. Other samples take the nearby pixel that shows their own surface.
float ssao_at(Site site, float depth) {
    if (is_null(SHADE.lighting.ssao)) return 1.0;
    const ivec2 NEIGHBORS[5] = {ivec2(0, 0), ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1)};
    float tolerance = 2.0 * pixel_size(SHADE.batch.slices.at[site.slice], depth), best_gap = FARTHEST, best = 1.0;
    for (int i = 0; i < 5 && best_gap > tolerance; i++) {
        uvec2 at = uvec2(clamp(ivec2(site.pixel) + NEIGHBORS[i], ivec2(0), ivec2(SHADE.batch.size) - 1));
        vec2 known = SHADE.lighting.ssao.at[pixel_index(SHADE.batch.size, site.slice / SHADE.batch.samples, at)];
        if (abs(known.y - depth) < best_gap) {
            best_gap = abs(known.y - depth);
            best = known.x;
        }
    }
    return best;
}

// What blocks the light also bounces it. It is taken to be a greyer version of the surface, and in shade itself, which
// squares the albedo. So white stays white in a furnace.
vec3 with_bounces(float visibility, vec3 albedo) {
    vec3 bounced = min(mix(vec3(luminance(albedo)), albedo, 0.3), 1.0);
    return visibility / max(1.0 - bounced * bounced * (1.0 - visibility), 1e-4);
}

// Lagarde and de Rousiers 2014: a narrow lobe seen head on escapes more of the occlusion.
float specular_visibility(float visibility, float cos_view, float alpha) {
    return saturate(pow(cos_view + visibility, exp2(-16.0 * alpha - 1.0)) - 1.0 + visibility);
}

// A rough lobe's centre lies between the mirror direction and the normal.
vec3 glossy_light(gpu_environment environment, vec3 normal, vec3 to_eye, float roughness) {
    vec3 direction = mix(reflect(-to_eye, normal), normal, square(square(roughness)));
    return environment_glossy(environment, direction, roughness);
}

vec3 environment_light(gpu_environment environment, Material m, Brdf brdf, vec3 to_eye, float visibility,
                       float mapped_visibility) {
    vec3 normal = brdf.frame[2], mirror = normal;
    if (has_feature(FEATURE_ANISOTROPY) && m.anisotropy > 0.0) {
        // Stretches the reflection by bending the normal towards that of a fibre (McAuley 2015).
        vec3 fibre_normal = unit_or(to_eye - brdf.frame[1] * brdf.view.y, normal);
        mirror = normalize(mix(fibre_normal, normal, square(square(1.0 - m.anisotropy * (1.0 - m.roughness)))));
    }
    // The material's own occlusion is applied as glTF defines it, without bounces.
    vec3 albedo = brdf.diffuse + brdf.specular_albedo + brdf.sheen_albedo + brdf.coat_albedo;
    vec3 diffuse_seen = min(with_bounces(visibility, albedo), mapped_visibility);
    visibility = min(visibility, mapped_visibility);
    vec3 specular_seen = max(diffuse_seen, specular_visibility(visibility, brdf.view.z, brdf.alpha.y));
    vec3 total = diffuse_seen * brdf.diffuse * environment_diffuse(environment, normal) +
                 specular_seen * brdf.specular_albedo * glossy_light(environment, mirror, to_eye, m.roughness);
    if (has_feature(FEATURE_DIFFUSE_TRANSMISSION))
        total += brdf.diffuse_transmitted * environment_diffuse(environment, -normal);
    if (has_feature(FEATURE_SHEEN) && largest(brdf.sheen_albedo) > 0.0)
        total +=
            diffuse_seen * brdf.sheen_albedo * glossy_light(environment, normal, to_eye, max(m.sheen_roughness, 0.5));
    if (has_feature(FEATURE_CLEARCOAT) && brdf.coat_albedo > 0.0)
        total += max(diffuse_seen, specular_visibility(visibility, brdf.coat_view.z, brdf.coat_alpha)) *
                 brdf.coat_albedo * glossy_light(environment, brdf.coat_frame[2], to_eye, m.clearcoat_roughness);
    return total;
}

vec3 punctual_light(Site site, Surface s, Material m, Brdf brdf, gpu_light light) {
    vec3 to_light;
    float light_distance;
    vec3 arriving = light_arriving(light, s.position, to_light, light_distance);
    if (largest(arriving) <= 0.0) return vec3(0);

    float facing = dot(brdf.frame[2], to_light);
    bool from_behind = has_feature(FEATURE_TRANSMISSION | FEATURE_DIFFUSE_TRANSMISSION) &&
                       m.transmission + m.diffuse_transmission > 0.0 && facing < 0.0;
    vec3 scattered = from_behind ? (transmitted_light(brdf, m, to_light) - facing / PI * brdf.diffuse_transmitted) *
                                       exp(-m.absorption * m.thickness)
                                 : reflected_light(brdf, to_light);
    if (largest(scattered) <= 0.0) return vec3(0);
    return arriving * scattered *
           light_visibility(SHADE.batch, SHADE.lighting.shadows, site.view, light, shadow_receiver(s, m, facing),
                            from_behind ? -m.face_normal : m.face_normal, to_light);
}

// Everything but what is seen through the surface. `visibility` is the SSAO's.
vec3 light_surface(Site site, Surface s, Material m, Brdf brdf, float visibility) {
    vec3 total = brdf.emissive + environment_light(environment_at(site), m, brdf, s.to_eye, visibility, m.occlusion);
    if (!has_feature(FEATURE_LIGHTS)) return total;

    uint count = view_light_count(SHADE.batch, site.view);
    uint word = pixel_index((SHADE.batch.size + LIGHT_TILE - 1u) / LIGHT_TILE, site.slice / SHADE.batch.samples,
                            site.pixel / LIGHT_TILE) *
                SHADE.lighting.tile_words;
    for (uint first = 0u; first < count; first += 32u, word++) {
        uint mask = ~0u >> (32u - min(count - first, 32u));
        if (!is_null(SHADE.lighting.light_tiles)) mask = SHADE.lighting.light_tiles.at[word];
        do {
            if (mask != 0u)
                SCALARIZE(light, first + findLSB(mask),
                          total += punctual_light(site, s, m, brdf, view_light(SHADE.batch, site.view, light)))
            mask &= mask - 1u;
        } while (mask != 0u);
    }
    return total;
}

// Leaves room for sums of samples.
vec3 finite(vec3 color) {
    return mix(min(color, 1e30), vec3(0), isnan(color));
}

bool sees_backs(Site site) {
    return (SHADE.batch.slices.at[site.slice].flags & SLICE_DOUBLE_SIDED) != 0u;
}

vec3 shade_opaque(Site site, Surface s, Material m, float depth) {
    if (m.is_unlit) return unlit_color(m);
    Brdf brdf = brdf_of(m, s.to_eye, environment_at(site));
    return finite(light_surface(site, s, m, brdf, s.has_face ? ssao_at(site, depth) : 1.0));
}

#endif
