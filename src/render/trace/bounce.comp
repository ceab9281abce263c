#version 460
// One thread a path: takes what its ray found, and queues its shadow rays and its next ray.
#extension GL_KHR_shader_subgroup_ballot : require
#include "render/material/sampling.glsl"
#include "render/trace/direct.glsl"

layout(local_size_x = GROUP_SIZE) in;

const uint USE_LOBE = 0u, USE_DIRECTION = 1u, USE_LAMP = 2u, USE_SPREAD = 3u, USE_AREA = 4u, USE_CHOICES = 5u;

// A path where it meets a surface.
struct Vertex {
    Sample own;
    Surface surface;
    Material material;
    Lobes lobes;
    vec4 chances;
    float clearance, depth, emitter_density;
    vec3 old_position;
};

void queue_ray(uint queue, gpu_ray ray) {
    uvec4 callers = subgroupBallot(true);
    uint count = subgroupBallotBitCount(callers), first = 0u;
    if (subgroupElect()) {
        first = atomicAdd(args.wave.at[1].rays[queue].x, count);
        if (first == 0u) args.wave.at[1].rays[queue].yz = uvec2(1);
        // Whoever takes the first place of a group asks for that group.
        uint groups = min(divide_up(first + count, GROUP_SIZE), MAX_GROUPS);
        if (queue == QUEUE_PATHS && groups > divide_up(first, GROUP_SIZE)) atomicMax(args.wave.at[1].groups.x, groups);
        if (queue == QUEUE_PATHS && first == 0u) args.wave.at[1].groups.yz = uvec2(1);
    }
    store_ray(Rays(args.queues[queue]), subgroupBroadcastFirst(first) + subgroupBallotExclusiveBitCount(callers), ray);
}

bool is_sound(vec3 color) { return largest(color) > 0.0 && color.x + color.y + color.z < 1e30; }

void add_light(gpu_ray ray, vec3 light) {
    bool is_plain = has_feature(TRACE_GUIDES) && (ray.state & RAY_SEEKS_GUIDES) != 0u;
    if (is_sound(ray.weight * light)) args.samples.planes[is_plain ? PLANE_PLAIN : PLANE_LIGHT].at[ray.path].rgb += ray.weight * light;
}

// False if the ray found nothing, and the rasteriser had nothing behind it either.
bool find_surface(gpu_ray ray, uvec4 traced, inout Vertex v) {
    bool is_first = args.wave_index == 0u, is_traced = traced.x != 0u;
    uvec2 fragment = uvec2(0);
    if (ray.reach < FARTHEST) fragment = args.visibility.at[ray.path];
    if (!is_traced && fragment.y == 0u) return false;

    gpu_slice slice = args.batch.slices.at[v.own.slice];
    Element element = is_traced ? hit_triangle(traced.x - 1u, traced.y) : find_element(args.batch.scene, slice, fragment.x);
    gpu_instance instance = args.batch.scene.instances.at[element.instance];
    mat3 corners = corners_in_world(element, instance);
    Hit hit = Hit(vec3(0), vec3(0), vec3(0), 0.0);
    if (is_first || !is_traced) hit = hit_element(slice, is_triangle(element.primitive), corners_in_view(slice, corners), v.own.pixel);
    if (is_traced) hit.weights = corner_weights(uintBitsToFloat(traced.zw));
    v.surface = surface_at(element, instance, corners, hit, -ray.direction, args.batch.footprint);
    v.depth = hit.depth;
    v.clearance = clearance(corners, instance, v.surface.face_normal);

    v.emitter_density = 0.0;
    if (has_feature(TRACE_EMITTERS) && !is_first && is_traced && args.traced_draws.at[traced.x - 1u].first_emitter != NO_EMITTER)
        v.emitter_density = emitter_density(world_of(v.own), args.traced_draws.at[traced.x - 1u].first_emitter + traced.y, corners,
                                            v.surface.position - ray.origin);
    v.old_position = v.surface.position;
    if (has_feature(TRACE_GUIDES) && is_first && element.instance < args.old_instance_count)
        v.old_position = to_world(args.old_instances.at[element.instance], corners_in_mesh(element) * hit.weights);
    return true;
}

void start_sample(uint path, bool is_hit, Vertex v) {
    args.samples.planes[PLANE_LIGHT].at[path] = vec4(0, 0, 0, is_hit);
    if (!has_feature(TRACE_GUIDES)) return;
    vec4 motion = vec4(0);
    if (is_hit) {
        vec4 now = project(args.slice, to_view(args.slice, v.surface.position));
        vec4 before = project(args.old_slice, to_view(args.old_slice, v.old_position));
        motion = vec4(now.w > 0.0 && before.w > 0.0 ? before.xy / before.w - now.xy / now.w : vec2(0), before.z, 1);
    }
    args.samples.planes[PLANE_PLAIN].at[path] = vec4(0, 0, 0, is_hit);
    args.samples.planes[PLANE_ALBEDO].at[path] = vec4(0);
    args.samples.planes[PLANE_NORMAL].at[path] = vec4(0, 0, 0, is_hit ? v.depth : 0.0);
    args.samples.planes[PLANE_MOTION].at[path] = motion;
}

// Gives the denoiser this surface. True if it is a mirror, so that what it shows should replace it.
bool leave_guides(gpu_ray ray, Vertex v) {
    Lobes lobes = v.lobes;
    vec3 broad = lobes.diffuse + lobes.sheen_albedo;
    vec3 albedo = ray.weight * (broad + lobes.specular_albedo + lobes.coat_albedo + lobes.transmitted);
    args.samples.planes[PLANE_ALBEDO].at[ray.path] = vec4(clamp(albedo, 0.01, 1.0), v.material.roughness);
    args.samples.planes[PLANE_NORMAL].at[ray.path].xyz = lobes.frame[2];
    return largest(broad + lobes.transmitted) < 0.02 && lobes.alpha.x < 0.01 && lobes.coat_alpha < 0.01;
}

vec3 origin_towards(Vertex v, vec3 direction) {
    return v.surface.position + v.material.face_normal * (dot(direction, v.material.face_normal) < 0.0 ? -v.clearance : v.clearance);
}

void queue_shadow_ray(uint queue, gpu_ray ray, vec3 origin, LightSample light, vec3 scattered, uint state) {
    vec3 weight = ray.weight * light.light * scattered;
    if (ray.media.x != 0u && light.reach < FARTHEST) weight *= exp(-args.batch.scene.materials.at[ray.media.x - 1u].absorption * light.reach);
    if (is_sound(weight)) queue_ray(queue, gpu_ray(origin, light.reach, light.direction, ray.path, weight, 0.0, state, uvec3(0)));
}

// No ray can hit a punctual light, so its shadow rays pass through glass. Only the camera also sees it glow in glass:
// for other rays that would count the light twice.
void light_by_lamp(gpu_ray ray, Vertex v) {
    bool is_clear = has_feature(FEATURE_TRANSMISSION) && v.chances[LOBE_TRANSMISSION] > 0.0 && (ray.state & RAY_FROM_CAMERA) != 0u &&
                    v.material.thickness == 0.0;
    LightSample lamp = sample_lamp(v.surface.position, v.lobes.frame[2], is_clear, random_pair(v.own, USE_LAMP));
    float facing = dot(v.lobes.frame[2], lamp.direction);
    bool from_behind = is_clear && facing < 0.0;
    vec3 scattered = from_behind ? transmitted_light(v.lobes, v.material, lamp.direction) : reflected_light(v.lobes, lamp.direction);
    vec3 side = from_behind ? -v.material.face_normal : v.material.face_normal;
    if (args.light_spread > 0.0) {
        vec3 spread = sample_cosine(random_pair(v.own, USE_SPREAD));
        spread = normalize(basis_around(lamp.direction) * vec3(spread.xy * args.light_spread, 1));
        if (dot(spread, side) > 0.0) lamp.direction = spread;
    }
    vec3 origin = shadow_receiver(v.surface, v.material, facing) + side * v.clearance;
    queue_shadow_ray(QUEUE_LAMPS, ray, origin, lamp, scattered, RAY_TO_LAMP);
}

void light_by_area(gpu_ray ray, Vertex v, float choice) {
    vec3 origin = origin_towards(v, v.material.face_normal);
    LightSample light = sample_area_light(world_of(v.own), origin, vec3(random_pair(v.own, USE_AREA), choice));
    if (light.density == 0.0 || dot(light.direction, v.material.face_normal) <= 0.0) return;
    float share = 1.0 - material_share(reflection_density(v.lobes, v.chances, light.direction), light.density);
    queue_shadow_ray(QUEUE_AREAS, ray, origin, light, share * reflected_light(v.lobes, light.direction), 0u);
}

// Rays cannot hit lines and points. One that the rasteriser found behind glass ends the ray that passes the glass.
float reach_to_line(gpu_ray ray, Vertex v) {
    gpu_slice slice = args.batch.slices.at[v.own.slice];
    uvec2 fragment = args.visibility.at[ray.path];
    if (fragment.y == 0u || is_triangle(find_element(args.batch.scene, slice, fragment.x).primitive)) return FARTHEST;
    float left = key_depth(fragment.y) - to_view(slice, v.surface.position).z;
    return max(left, 0.0) / max(dot(ray.direction, slice.rows[2].xyz), 0.1);
}

// Turns the ray into the path's next one. A direction that shading normals send to the wrong side of the face is
// mirrored in it, so that no energy is lost.
void scatter(inout gpu_ray ray, Vertex v, float choice) {
    uint lobe = choose_of_four(v.chances, choice);
    vec2 random = random_pair(v.own, USE_DIRECTION);
    bool crosses = false;
    if (has_feature(FEATURE_TRANSMISSION) && lobe == LOBE_TRANSMISSION) {
        ray.direction = sample_transmission(v.lobes, v.material, vec3(random, choice));
        ray.weight *= v.lobes.transmitted / v.chances[LOBE_TRANSMISSION];
        ray.density = 0.0;
        crosses = dot(ray.direction, v.lobes.frame[2]) < 0.0;
        if (crosses && v.material.thickness > 0.0) ray.media = v.material.is_back ? uvec3(ray.media.yz, 0) : uvec3(v.surface.material + 1u, ray.media.xy);
    } else {
        ray.direction = sample_reflection(v.lobes, lobe, random);
        ray.density = reflection_density(v.lobes, v.chances, ray.direction);
        ray.weight *= ray.density > 0.0 ? reflected_light(v.lobes, ray.direction) / ray.density : vec3(0);
        ray.state = (ray.state & ~RAY_FROM_CAMERA) + 1u;
    }
    if (crosses != (dot(ray.direction, v.material.face_normal) < 0.0)) {
        ray.direction = reflect(ray.direction, v.material.face_normal);
        ray.density = 0.0;
    }
    ray.direction = unit_or(ray.direction, v.material.face_normal);
    ray.origin = origin_towards(v, ray.direction);
    ray.reach = has_feature(FEATURE_LINES) && crosses && (ray.state & RAY_FROM_CAMERA) != 0u ? reach_to_line(ray, v) : FARTHEST;
    ray.state &= ~(RAY_CULLS_BACKS | RAY_SEEKS_LAYERS | RAY_SEEKS_DECALS);
    if ((ray.state & RAY_FROM_CAMERA) != 0u && ray.media.x == 0u) ray.state |= RAY_CULLS_BACKS;
}

void advance(gpu_ray ray, uvec4 traced) {
    bool is_first = args.wave_index == 0u;
    Vertex v;
    v.own = sample_of(ray.path);
    bool is_hit = find_surface(ray, traced, v);
    if (is_first) start_sample(ray.path, is_hit, v);
    if (!is_hit) {
        if (!is_first)
            add_light(ray, environment_radiance(args.environment, ray.direction) *
                               material_share(ray.density, sky_density(world_of(v.own), ray.direction)));
        return;
    }
    bool is_volume = has_flag(material_pointer(args.batch.scene, v.surface.material), MATERIAL_VOLUME);
    v.material = material_at(args.batch.scene, v.surface, is_volume || (ray.state & RAY_CULLS_BACKS) == 0u);
    v.material.thickness = float(is_volume); // rays measure the way themselves, whatever a thickness map says
    // An eye that sees a volume's back is inside it.
    if (is_first && is_volume && v.material.is_back) ray.media.x = v.surface.material + 1u;
    if (has_feature(FEATURE_TRANSMISSION) && ray.media.x != 0u)
        ray.weight *= exp(-args.batch.scene.materials.at[ray.media.x - 1u].absorption * distance(ray.origin, v.surface.position));
    if (v.material.is_unlit) {
        add_light(ray, unlit_color(v.material));
        return;
    }
    v.lobes = lobes_of(v.material, v.surface.to_eye, args.environment);
    v.chances = lobe_chances(v.lobes);
    if (is_first) add_light(ray, v.lobes.emissive);
    else if (has_feature(TRACE_EMITTERS))
        add_light(ray, v.material.emissive * material_share(ray.density, v.emitter_density) *
                           coat_passes(material_pointer(args.batch.scene, v.surface.material), dot(ray.direction, v.surface.face_normal)));
    if (has_feature(TRACE_GUIDES) && (ray.state & RAY_SEEKS_GUIDES) != 0u && !leave_guides(ray, v)) ray.state &= ~RAY_SEEKS_GUIDES;
    if ((ray.state & RAY_BOUNCES) > args.max_bounces) return;

    vec2 lobe_and_fate = random_pair(v.own, USE_LOBE);
    if (has_feature(FEATURE_LIGHTS)) light_by_lamp(ray, v);
    // On a mirror, whose guides are still sought, a light's sample would add noise and nothing else.
    bool samples_areas = args.sampling != SAMPLING_MATERIALS && (ray.state & RAY_SEEKS_GUIDES) == 0u;
    if (samples_areas) light_by_area(ray, v, random_pair(v.own, USE_CHOICES).x);
    scatter(ray, v, lobe_and_fate.x);
    if (!samples_areas) ray.density = 0.0;

    // Russian roulette.
    float survival = (ray.state & RAY_BOUNCES) <= args.sure_bounces ? 1.0 : min(largest(ray.weight), 1.0);
    if (!is_sound(ray.weight) || lobe_and_fate.y >= survival) return;
    ray.weight /= survival;
    queue_ray(QUEUE_PATHS, ray);
}

void main() {
    FOR_EACH_THREAD(i, args.wave.at[0].rays[QUEUE_PATHS].x) {
        uvec4 traced = uvec4(0);
        if (!is_null(args.hits)) traced = args.hits.at[i];
        advance(load_ray(i), traced);
    }
}
