// Lights a rasterised surface. The including shader defines SHADE as its gpu_shade_args.
#ifndef TUFF_RENDER_LIGHTING_GLSL
#define TUFF_RENDER_LIGHTING_GLSL

#include "render/environment/environment.glsl"
#include "render/material/lobes.glsl"
#include "render/shade/lights.glsl"
#include "render/shadow/shadow.glsl"

// Occlusion is known for one sample a pixel. Other samples take the nearby pixel that shows their own surface.
float screen_occlusion(uint slice, uvec2 pixel, float depth) {
    if (is_null(SHADE.lighting.occlusion)) return 1.0;
    const ivec2 NEIGHBORS[5] = {ivec2(0, 0), ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1)};
    float tolerance = 2.0 * pixel_size(SHADE.batch.slices.at[slice], depth), best_gap = FARTHEST, best = 1.0;
    for (int i = 0; i < 5 && best_gap > tolerance; i++) {
        uvec2 at = uvec2(clamp(ivec2(pixel) + NEIGHBORS[i], ivec2(0), ivec2(SHADE.batch.size) - 1));
        vec2 known = SHADE.lighting.occlusion.at[pixel_index(SHADE.batch.size, slice / SHADE.batch.samples, at)];
        if (abs(known.y - depth) < best_gap) {
            best_gap = abs(known.y - depth);
            best = known.x;
        }
    }
    return best;
}

// What blocks the light also bounces it. It is taken to be a greyer version of the surface, and in shade itself, which
// squares the albedo. So white stays white in a furnace.
vec3 with_bounces(float open, vec3 albedo) {
    vec3 bounced = min(mix(vec3(luminance(albedo)), albedo, 0.3), 1.0);
    return open / max(1.0 - bounced * bounced * (1.0 - open), 1e-4);
}

// Lagarde and de Rousiers 2014: a narrow lobe seen head on escapes more of the occlusion.
float specular_openness(float open, float cos_view, float alpha) {
    return saturate(pow(cos_view + open, exp2(-16.0 * alpha - 1.0)) - 1.0 + open);
}

// A rough lobe's centre lies between the mirror direction and the normal.
vec3 glossy_light(vec3 normal, vec3 to_eye, float roughness) {
    vec3 direction = mix(reflect(-to_eye, normal), normal, square(square(roughness)));
    return environment_glossy(SHADE.lighting.environment, direction, roughness);
}

vec3 environment_light(Material m, Lobes lobes, vec3 to_eye, float open, float mapped_open) {
    vec3 normal = lobes.frame[2], mirror = normal;
    if (has_feature(FEATURE_ANISOTROPY) && m.anisotropy > 0.0) {
        // Stretches the reflection by bending the normal towards that of a fibre (McAuley 2015).
        vec3 fibre_normal = unit_or(to_eye - lobes.frame[1] * lobes.view.y, normal);
        mirror = normalize(mix(fibre_normal, normal, square(square(1.0 - m.anisotropy * (1.0 - m.roughness)))));
    }
    // The material's own occlusion is applied as glTF defines it, without bounces.
    vec3 albedo = lobes.diffuse + lobes.specular_albedo + lobes.sheen_albedo + lobes.coat_albedo;
    vec3 diffuse_open = min(with_bounces(open, albedo), mapped_open);
    open = min(open, mapped_open);
    vec3 specular_open = max(diffuse_open, specular_openness(open, lobes.view.z, lobes.alpha.y));
    vec3 total = diffuse_open * lobes.diffuse * environment_diffuse(SHADE.lighting.environment, normal) +
            specular_open * lobes.specular_albedo * glossy_light(mirror, to_eye, m.roughness);
    if (has_feature(FEATURE_SHEEN) && largest(lobes.sheen_albedo) > 0.0)
        total += diffuse_open * lobes.sheen_albedo * glossy_light(normal, to_eye, max(m.sheen_roughness, 0.5));
    if (has_feature(FEATURE_CLEARCOAT) && lobes.coat_albedo > 0.0)
        total += max(diffuse_open, specular_openness(open, lobes.coat_view.z, lobes.coat_alpha)) * lobes.coat_albedo *
                 glossy_light(lobes.coat_frame[2], to_eye, m.clearcoat_roughness);
    return total;
}

vec3 punctual_light(Surface s, Material m, Lobes lobes, gpu_light light) {
    vec3 to_light;
    float light_distance;
    vec3 arriving = light_arriving(light, s.position, to_light, light_distance);
    if (largest(arriving) <= 0.0) return vec3(0);

    float facing = dot(lobes.frame[2], to_light);
    bool from_behind = has_feature(FEATURE_TRANSMISSION) && m.transmission > 0.0 && facing < 0.0;
    vec3 scattered = from_behind ? transmitted_light(lobes, m, to_light) * exp(-m.absorption * m.thickness)
                                 : reflected_light(lobes, to_light);
    if (largest(scattered) <= 0.0) return vec3(0);

    vec3 receiver = shadow_receiver(s, m, facing);
    return arriving * scattered *
           unshadowed_share(SHADE.lighting, light, receiver, from_behind ? -m.face_normal : m.face_normal, to_light);
}

// Everything but the light that comes through from behind. `open` is the ambient occlusion's open share.
vec3 light_surface(Surface s, Material m, Lobes lobes, uint slice, uvec2 pixel, float open) {
    vec3 total = lobes.emissive + environment_light(m, lobes, s.to_eye, open, m.occlusion);
    if (!has_feature(FEATURE_LIGHTS)) return total;

    uint count = SHADE.lighting.light_count, word = light_tile_start(SHADE.batch.size, count, slice, pixel);
    for (uint first = 0u; first < count; first += 32u, word++) {
        uint mask = ~0u >> (32u - min(count - first, 32u));
        if (!is_null(SHADE.lighting.light_tiles)) mask = SHADE.lighting.light_tiles.at[word];
        for (; mask != 0u; mask &= mask - 1u)
            total += punctual_light(s, m, lobes, SHADE.lighting.lights.at[first + findLSB(mask)]);
    }
    return total;
}

// Leaves room for sums of samples.
vec3 finite(vec3 color) { return mix(min(color, 1e30), vec3(0), isnan(color)); }

vec3 shade_opaque(Surface s, Material m, uint slice, uvec2 pixel, float depth) {
    if (m.is_unlit) return unlit_color(m);
    Lobes lobes = lobes_of(m, s.to_eye, SHADE.lighting.environment);
    return finite(light_surface(s, m, lobes, slice, pixel, s.has_face ? screen_occlusion(slice, pixel, depth) : 1.0));
}

#endif
