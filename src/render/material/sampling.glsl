// Choosing directions in proportion to a material's lobes.
#ifndef TUFF_RENDER_SAMPLING_GLSL
#define TUFF_RENDER_SAMPLING_GLSL

#include "render/material/lobes.glsl"

const uint LOBE_DIFFUSE = 0u, LOBE_SPECULAR = 1u, LOBE_COAT = 2u, LOBE_TRANSMISSION = 3u;

// They sum to 1, or are all 0 for a black surface. Sheen is broad, and is sampled with the diffuse lobe.
vec4 lobe_chances(Lobes lobes) {
    vec4 shares = vec4(largest(lobes.diffuse + lobes.sheen_albedo), largest(lobes.specular_albedo), lobes.coat_albedo,
                       largest(lobes.transmitted));
    float total = shares.x + shares.y + shares.z + shares.w;
    return total > 1e-12 ? shares / total : vec4(0);
}

vec3 sample_reflection(Lobes lobes, uint lobe, vec2 random) {
    if (lobe == LOBE_DIFFUSE) return lobes.frame * sample_cosine(random);
    bool is_coat = has_feature(FEATURE_CLEARCOAT) && lobe == LOBE_COAT;
    vec3 v = is_coat ? lobes.coat_view : lobes.view;
    vec3 l = reflect(-v, ggx_sample_normal(v, is_coat ? vec2(lobes.coat_alpha) : lobes.alpha, random));
    return l.z > 0.0 ? (is_coat ? lobes.coat_frame : lobes.frame) * l : vec3(0);
}

// The density of choosing a reflecting lobe and then `direction` from it.
float reflection_density(Lobes lobes, vec4 chances, vec3 direction) {
    vec3 l = direction * lobes.frame;
    float density = 0.0;
    if (l.z > 0.0)
        density = chances[LOBE_DIFFUSE] * l.z / PI +
                  chances[LOBE_SPECULAR] * ggx_reflection_density(lobes.view, normalize(l + lobes.view), lobes.alpha);
    if (has_feature(FEATURE_CLEARCOAT) && chances[LOBE_COAT] > 0.0) {
        l = direction * lobes.coat_frame;
        if (l.z > 0.0)
            density += chances[LOBE_COAT] * ggx_reflection_density(lobes.coat_view, normalize(l + lobes.coat_view), vec2(lobes.coat_alpha));
    }
    return density;
}

// The direction of light that enters the surface. All of it comes out again: on the far side, or on the near side if
// a volume reflects it from within.
vec3 sample_transmission(Lobes lobes, Material m, vec3 random) {
    bool is_volume = m.thickness > 0.0;
    vec3 v = lobes.view, h = ggx_sample_normal(v, is_volume ? lobes.alpha : vec2(alpha_of(transmission_roughness(m))), random.xy);
    vec3 l = reflect(-v, h);
    float side = -1.0;
    if (is_volume) {
        float ior = m.ior == 0.0 ? 1e6 : m.ior;
        vec3 bent = refract(-v, h, m.is_back ? ior : 1.0 / ior);
        // The specular lobe reflects by the angle on this side; leaving, it is the wider angle outside that counts.
        float inside = schlick_weight(dot(v, h)), outside = schlick_weight(-dot(bent, h));
        bool is_trapped = bent == vec3(0) || (m.is_back && random.z * (1.0 - inside) < m.specular * (outside - inside));
        if (is_trapped) side = 1.0;
        else l = bent;
    }
    return lobes.frame * vec3(l.xy, side * abs(l.z));
}

#endif
