// Sampling the lights themselves: punctual ones, emissive triangles and the environment.
#ifndef TUFF_RENDER_TRACE_DIRECT_GLSL
#define TUFF_RENDER_TRACE_DIRECT_GLSL

#include "render/environment/environment.glsl"
#include "render/material/microfacet.glsl"
#include "render/shade/lights.glsl"
#include "render/trace/distribution.glsl"
#include "render/trace/emitters.glsl"
#include "render/trace/paths.glsl"

// `light` is radiance or irradiance over the pdf, and zero if nothing was found.
struct LightSample {
    vec3 direction, light;
    float t_max, pdf;
};
const LightSample NO_LIGHT = LightSample(vec3(0, 0, 1), vec3(0), 0.0, 0.0);

const uint LAMP_CANDIDATES = 32u;

// A light, with what it would bring to a diffuse surface as its `pdf`.
LightSample weigh_lamp(uint index, vec3 position, vec3 normal, bool from_both_sides) {
    LightSample lamp;
    lamp.light = light_arriving(view_light(args.batch, own.view, index), position, lamp.direction, lamp.t_max);
    float facing = dot(normal, lamp.direction);
    lamp.pdf = largest(lamp.light) * max(from_both_sides ? abs(facing) : facing, 0.0);
    return lamp;
}

// Picks among the lights, or among an even spread of them, by what each would bring if nothing were in its way.
LightSample sample_lamp(vec3 position, vec3 normal, bool from_both_sides) {
    uint count = view_light_count(args.batch, own.view), stride = divide_up(count, LAMP_CANDIDATES);
    if (count == 1u) return weigh_lamp(0u, position, normal, from_both_sides);
    vec2 random = random_pair(USE_LAMP);
    uint first = uint(random.y * float(stride));
    float total = 0.0;
    for (uint i = first; i < count; i += stride) total += weigh_lamp(i, position, normal, from_both_sides).pdf;

    LightSample chosen = NO_LIGHT;
    float left = random.x * total;
    for (uint i = first; i < count && left >= 0.0; i += stride) {
        LightSample lamp = weigh_lamp(i, position, normal, from_both_sides);
        if (lamp.pdf > 0.0) chosen = lamp;
        left -= lamp.pdf;
    }
    if (chosen.pdf > 0.0) chosen.light *= float(stride) * total / chosen.pdf;
    return chosen;
}

#define OWN_SKY args.skies.at[OWN_VIEW.environment_row]
#define OWN_EMITTERS args.emitters.at[OWN_VIEW.world]

bool has_emitters() {
    return has_feature(TRACE_EMITTERS) && OWN_EMITTERS.draw_count > 0u;
}

// That an area sample goes to the environment. One of a single colour is found best by the materials.
float sky_probability() {
    return is_null(OWN_SKY.cells.nodes) ? 0.0 : has_emitters() ? 0.5 : 1.0;
}

float sky_cell_pdf(uint cell, float sine) {
    gpu_sky sky = OWN_SKY;
    return sky_probability() * probability_of(sky.cells, cell) * float(sky.size.x * sky.size.y) /
           (2.0 * PI * PI * max(sine, 1e-6));
}

float sky_pdf(vec3 direction) {
    if (is_null(OWN_SKY.cells.nodes)) return 0.0;
    vec3 d = to_environment(OWN_VIEW.environment, direction);
    uvec2 cell = min(uvec2(environment_coordinates(d) * vec2(OWN_SKY.size)), OWN_SKY.size - 1u);
    return sky_cell_pdf(index_of_cell(cell), length(d.xz));
}

LightSample sample_sky(vec3 random) {
    uint cell = choose(OWN_SKY.cells, random.z);
    vec2 at = (vec2(cell_of_index(cell)) + random.xy) / vec2(OWN_SKY.size);
    vec2 around = unit_circle(at.x - 0.5), down = unit_circle(0.5 * at.y);
    vec3 direction =
        normalize(from_environment(OWN_VIEW.environment, vec3(around.x * down.y, down.x, around.y * down.y)));
    float pdf = sky_cell_pdf(cell, down.y);
    return pdf > 0.0
               ? LightSample(direction, environment_radiance(OWN_VIEW.environment, direction) / pdf, FARTHEST, pdf)
               : NO_LIGHT;
}

// From the probability of a triangle to a pdf over directions, seen from `offset` away.
float emitter_pdf(uint emitter, mat3 corners, vec3 offset) {
    float projected = 0.5 * abs(dot(area_vector(corners), unit_or(offset, vec3(0))));
    float probability = (1.0 - sky_probability()) * probability_of(OWN_EMITTERS.triangles, emitter);
    return projected > 0.0 ? probability * dot(offset, offset) / projected : 0.0;
}

// The fraction of emission that a clearcoat lets out, simply enough for sampling lights to afford.
float coat_passes(Materials material, float cosine) {
    return 1.0 - material.at[0].clearcoat * mix(0.04, 1.0, schlick_weight(abs(cosine)));
}

LightSample sample_emitter(vec3 position, vec3 random) {
    uint emitter = choose(OWN_EMITTERS.triangles, random.z), draw;
    Element element = emitter_element(OWN_EMITTERS, Draws(own_tlas().at[0].draws), emitter, draw);
    gpu_instance instance = args.batch.scene.instances.at[element.instance];
    mat3 corners = corners_in_world(element, instance);
    vec3 weights = corner_weights(sqrt(random.x) * vec2(1.0 - random.y, random.y));
    vec3 offset = corners[0] + mat2x3(corners[1] - corners[0], corners[2] - corners[0]) * weights.yz - position;
    float pdf = emitter_pdf(emitter, corners, offset);
    if (!(pdf > 0.0 && pdf < FARTHEST)) return NO_LIGHT;

    Materials material = material_pointer(args.batch.scene, material_index(element.primitive, instance));
    Coordinates at = point_coordinates(element, weights);
    vec3 direction = unit_or(offset, vec3(0)), normal = unit_or(area_vector(corners), direction);
    float cosine = abs(dot(normal, direction)), coverage = 1.0;
    if (has_feature(TRACE_ALPHA))
        coverage = base_color_at(material, at,
                                 base_color_factor(material, instance) * interpolate(corner_colors(element), weights))
                       .a;
    vec3 light =
        material.at[0].emissive * read_map(material, MAP_EMISSIVE, at).rgb * coverage * coat_passes(material, cosine);
    float t_max = dot(offset, direction) * 0.9999 -
                  2.0 * (ray_offset(corners, instance, normal) + own_tlas().at[0].ray_draws.at[draw].error) / cosine;
    return LightSample(direction, light / pdf, max(t_max, 0.0), pdf);
}

LightSample sample_area_light(vec3 position) {
    float to_sky = sky_probability();
    if (to_sky == 0.0 && !has_emitters()) return NO_LIGHT;
    vec3 random = vec3(random_pair(USE_AREA), random_pair(USE_CHOICES).x);
    if (!has_feature(TRACE_EMITTERS) || random.z < to_sky)
        return sample_sky(vec3(random.xy, rescaled(random.z, 0.0, to_sky)));
    return sample_emitter(position, vec3(random.xy, rescaled(random.z, to_sky, 1.0 - to_sky)));
}

// The MIS weight of a material's sample, by Veach's balance heuristic. `material_pdf` is 0 where lights could not have
// been sampled.
float material_mis_weight(float material_pdf, float light_pdf) {
    if (material_pdf == 0.0 || light_pdf == 0.0 || args.sampling == SAMPLING_MATERIALS) return 1.0;
    return args.sampling == SAMPLING_LIGHTS ? 0.0 : 1.0 / (1.0 + min(light_pdf / material_pdf, 1e18));
}

#endif
