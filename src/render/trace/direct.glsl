// Sampling the lights themselves: punctual ones, emissive triangles and the environment.
#ifndef TUFF_RENDER_DIRECT_GLSL
#define TUFF_RENDER_DIRECT_GLSL

#include "render/environment/environment.glsl"
#include "render/material/microfacet.glsl"
#include "render/shade/lights.glsl"
#include "render/trace/distribution.glsl"
#include "render/trace/paths.glsl"

// `light` is radiance or irradiance over the density, and zero if nothing was found.
struct LightSample {
    vec3 direction, light;
    float reach, density;
};
const LightSample NO_LIGHT = LightSample(vec3(0, 0, 1), vec3(0), 0.0, 0.0);

const uint LAMP_CANDIDATES = 32u;

// A light, with what it would bring to a diffuse surface as its `density`.
LightSample weigh_lamp(uint index, vec3 position, vec3 normal, bool from_both_sides) {
    LightSample lamp;
    lamp.light = light_arriving(args.lights.at[index], position, lamp.direction, lamp.reach);
    float facing = dot(normal, lamp.direction);
    lamp.density = largest(lamp.light) * max(from_both_sides ? abs(facing) : facing, 0.0);
    return lamp;
}

// Picks among the lights, or among an even spread of them, by what each would bring if nothing were in its way.
LightSample sample_lamp(vec3 position, vec3 normal, bool from_both_sides, vec2 random) {
    uint stride = divide_up(args.light_count, LAMP_CANDIDATES), first = uint(random.y * float(stride));
    float total = 0.0;
    for (uint i = first; i < args.light_count; i += stride) total += weigh_lamp(i, position, normal, from_both_sides).density;

    LightSample chosen = NO_LIGHT;
    float left = random.x * total;
    for (uint i = first; i < args.light_count && left >= 0.0; i += stride) {
        LightSample lamp = weigh_lamp(i, position, normal, from_both_sides);
        if (lamp.density > 0.0) chosen = lamp;
        left -= lamp.density;
    }
    if (chosen.density > 0.0) chosen.light *= float(stride) * total / chosen.density;
    return chosen;
}

// The chance that an area sample goes to the environment. One of a single colour is found best by the materials.
float sky_chance(gpu_traced_world world) {
    if (is_null(args.sky.nodes)) return 0.0;
    return has_feature(TRACE_EMITTERS) && !is_null(world.emitters.nodes) ? 0.5 : 1.0;
}

float sky_cell_density(uint cell, float sine) {
    return chance_of(args.sky, cell) * float(args.sky_size.x * args.sky_size.y) / (2.0 * PI * PI * max(sine, 1e-6));
}

float sky_density(gpu_traced_world world, vec3 direction) {
    if (is_null(args.sky.nodes)) return 0.0;
    vec3 d = to_environment(args.environment, direction);
    uvec2 cell = min(uvec2(environment_coordinates(d) * vec2(args.sky_size)), args.sky_size - 1u);
    return sky_chance(world) * sky_cell_density(index_of_cell(cell), length(d.xz));
}

LightSample sample_sky(float chance, vec3 random) {
    uint cell = choose(args.sky, random.z);
    vec2 at = (vec2(cell_of_index(cell)) + random.xy) / vec2(args.sky_size);
    vec2 around = unit_circle(at.x - 0.5), down = unit_circle(0.5 * at.y);
    gpu_environment turned_back = args.environment;
    turned_back.rotation.y = -turned_back.rotation.y;
    vec3 direction = normalize(to_environment(turned_back, vec3(around.x * down.y, down.x, around.y * down.y)));
    float density = chance * sky_cell_density(cell, down.y);
    return density > 0.0 ? LightSample(direction, environment_radiance(args.environment, direction) / density, FARTHEST, density) : NO_LIGHT;
}

// How far a ray must start from a triangle not to hit it again. It bounds the rounding of the hit point, of the
// instance's transform and of the intersection test, so it suits every scale (after van Antwerpen 2023).
float clearance(mat3 corners, gpu_instance instance, vec3 face_normal) {
    vec3 sizes = max(abs(corners[0]), max(abs(corners[1]), abs(corners[2]))) +
                 abs(vec3(instance.rows[0].w, instance.rows[1].w, instance.rows[2].w));
    float extent = largest(abs(corners[1] - corners[0]) + abs(corners[2] - corners[0]));
    return 5e-7 * (dot(abs(face_normal), sizes) + 0.25 * largest(sizes) + extent);
}

// From the chance of a triangle to a density over directions, seen from `offset` away.
float emitter_density(gpu_traced_world world, uint emitter, mat3 corners, vec3 offset) {
    float projected = 0.5 * abs(dot(area_vector(corners), unit_or(offset, vec3(0))));
    float chance = (1.0 - sky_chance(world)) * chance_of(world.emitters, emitter);
    return projected > 0.0 ? chance * dot(offset, offset) / projected : 0.0;
}

// The share of emission that a clearcoat lets out, simply enough for sampling lights to afford.
float coat_passes(Materials material, float cosine) {
    return 1.0 - material.at[0].clearcoat * mix(0.04, 1.0, schlick_weight(abs(cosine)));
}

LightSample sample_emitter(gpu_traced_world world, vec3 position, vec3 random) {
    uint emitter = choose(world.emitters, random.z);
    Element element = emitter_element(args.batch.scene, TracedDraws(args.traced_draws), world, emitter);
    gpu_instance instance = args.batch.scene.instances.at[element.instance];
    mat3 corners = corners_in_world(element, instance);
    vec3 weights = corner_weights(sqrt(random.x) * vec2(1.0 - random.y, random.y));
    vec3 offset = corners[0] + mat2x3(corners[1] - corners[0], corners[2] - corners[0]) * weights.yz - position;
    float density = emitter_density(world, emitter, corners, offset);
    if (!(density > 0.0 && density < FARTHEST)) return NO_LIGHT;

    Materials material = material_pointer(args.batch.scene, element.primitive.at[0].material);
    Coordinates at = point_coordinates(element, weights);
    vec3 direction = unit_or(offset, vec3(0)), normal = unit_or(area_vector(corners), direction);
    float cosine = abs(dot(normal, direction)), coverage = base_color_at(material, at, interpolate(corner_colors(element), weights)).a;
    vec3 light = material.at[0].emissive * read_map(material, MAP_EMISSIVE, at).rgb * coverage * coat_passes(material, cosine);
    float reach = dot(offset, direction) * 0.9999 - 2.0 * clearance(corners, instance, normal) / cosine;
    return LightSample(direction, light / density, max(reach, 0.0), density);
}

LightSample sample_area_light(gpu_traced_world world, vec3 position, vec3 random) {
    float chance = sky_chance(world);
    if (random.z < chance) return sample_sky(chance, vec3(random.xy, rescaled(random.z, 0.0, chance)));
    if (!has_feature(TRACE_EMITTERS) || is_null(world.emitters.nodes)) return NO_LIGHT;
    return sample_emitter(world, position, vec3(random.xy, rescaled(random.z, chance, 1.0 - chance)));
}

// Veach's power heuristic: the share of a light that belongs to a sample of the material. `material_density` is 0
// where lights could not have been sampled.
float material_share(float material_density, float light_density) {
    if (material_density == 0.0 || light_density == 0.0 || args.sampling == SAMPLING_MATERIALS) return 1.0;
    return args.sampling == SAMPLING_LIGHTS ? 0.0 : 1.0 / (1.0 + square(min(light_density / material_density, 1e18)));
}

#endif
