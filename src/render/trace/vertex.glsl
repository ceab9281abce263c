// A path where it meets a surface: the light that it finds there, its shadow rays, and its next ray.
#ifndef TUFF_RENDER_TRACE_VERTEX_GLSL
#define TUFF_RENDER_TRACE_VERTEX_GLSL

#include "render/material/sampling.glsl"
#include "render/trace/camera.glsl"
#include "render/trace/direct.glsl"

// The including kernel defines it.
void cast_shadow_ray(uint queue, ShadowRay ray);

// The built-in filter has the direct light of this many punctual lights apart.
const uint MAX_SEPARATE_LAMPS = 8u;

struct Vertex {
    Surface surface;
    Material material;
    Brdf brdf;
    vec4 lobes; // their probabilities
    float ray_offset, emitter_pdf;
};

// The pixels to where a point was in the last request, its depth then, and 1.
vec4 motion_of(Element element, gpu_instance instance, vec3 weights, vec3 position) {
    // The index only makes lavapipe mask the load.
    gpu_view old_view = args.previous_view.at[own.index >> 31];
    vec3 before = position + difference(OWN_VIEW.origin, old_view.origin);
    if (element.instance < args.previous_instance_count) {
        gpu_instance old = args.previous_instances.at[element.instance];
        ReadVec3s positions = old.pose_version != instance.pose_version ? element.primitive.at[0].previous_positions
                                                                        : element.primitive.at[0].positions;
        if (old.serial == instance.serial)
            before = to_world(old, CORNER_VALUES(mat3, positions, element.vertices) * weights);
    }
    vec4 now = project_through(OWN_VIEW.lens, OWN_VIEW.slice, to_view(OWN_VIEW.slice, position));
    vec4 then = project_through(old_view.lens, old_view.slice, to_view(old_view.slice, before));
    return vec4(now.w > 0.0 && then.w > 0.0 ? then.xy / then.w - now.xy / now.w : vec2(0), then.z, 1);
}

void find_surface(Path path, RayHit found, bool is_first, inout Vertex v) {
    Element element = element_at(own_tlas(), found);
    gpu_instance instance = args.batch.scene.instances.at[element.instance];
    mat3 corners = corners_in_world(element, instance);
    bool has_face = is_triangle(element.primitive);
    Hit hit = Hit(vec3(0), vec3(0), vec3(0), 0.0);
    if (is_first && has_feature(FEATURE_MAPS))
        hit = hit_element(OWN_SLICE, has_face, corners_in_view(OWN_SLICE, corners), own.pixel);
    hit.weights = corner_weights(found.barycentrics);
    v.surface = surface_at(args.batch.scene, element, instance, corners, hit, -path.direction, args.batch.footprint);
    v.ray_offset = ray_offset(corners, instance, v.surface.face_normal);
    if (has_face) v.ray_offset += own_tlas().at[0].ray_draws.at[found.draw].error;

    v.emitter_pdf = 0.0;
    if (has_feature(TRACE_EMITTERS) && path.pdf > 0.0 &&
        has_flag(material_pointer(args.batch.scene, v.surface.material), MATERIAL_EMITS)) {
        uint emitter = emitter_of(OWN_EMITTERS, found.draw, found.element);
        if (emitter != NO_INDEX) v.emitter_pdf = emitter_pdf(emitter, corners, v.surface.position - path.origin);
    }
    if (!is_first) return;
    vec3 seen = to_view(OWN_SLICE, v.surface.position);
    vec4 motion = vec4(0);
    if (has_feature(TRACE_GUIDES) && !is_null(args.previous_view))
        motion = motion_of(element, instance, hit.weights, v.surface.position);
    start_sample(vec4(0, 0, 0, 1), max(has_lens(OWN_SLICE) ? safe_length(seen) : seen.z, 1e-30), motion);
}

// Lavapipe filters a cube with other rounding if any thread is near one of its corners, and which paths share a
// subgroup is chance. So there all threads make each lookup together. A negative roughness asks for the diffuse light.
vec3 prefiltered_light(vec3 direction, float roughness) {
    vec3 light = vec3(0);
    vec4 wanted = vec4(direction, roughness);
    for (bool is_due = true; is_due;) {
        bool takes_turns = has_feature(FEATURE_MAP_TAPS);
        vec4 asked = takes_turns ? subgroupBroadcastFirst(wanted) : wanted;
        uint view = takes_turns ? subgroupBroadcastFirst(own.view) : own.view;
        gpu_environment environment = args.batch.views.at[view].environment;
        light = roughness < 0.0 ? environment_diffuse(environment, asked.xyz)
                                : environment_glossy(environment, asked.xyz, asked.w);
        // A thread stops when the lookup was its own, so it does not matter which others are active.
        is_due = takes_turns && (floatBitsToUint(asked) != floatBitsToUint(wanted) || view != own.view);
    }
    return light;
}

// What the surface would show under the environment alone, unshadowed. Some even light is mixed in, for what comes
// from elsewhere.
vec3 expected_light(Vertex v, vec3 albedo) {
    Brdf brdf = v.brdf;
    if (is_null(OWN_VIEW.environment.pixels)) return albedo;
    vec3 ahead = prefiltered_light(brdf.frame[2], -1.0);
    float mean = 0.5 * luminance(ahead + prefiltered_light(-brdf.frame[2], -1.0));
    vec3 glossy =
        brdf.specular_albedo * prefiltered_light(reflect(-v.surface.to_eye, brdf.frame[2]), v.material.roughness);
    if (has_feature(FEATURE_CLEARCOAT) && brdf.coat > 0.0)
        glossy += brdf.coat_albedo *
                  prefiltered_light(reflect(-v.surface.to_eye, brdf.coat_frame[2]), v.material.clearcoat_roughness);
    return mean > 0.0
               ? 0.25 * albedo + (max(albedo - brdf.specular_albedo - brdf.coat_albedo, 0.0) * ahead + glossy) / mean
               : albedo;
}

// Gives the denoiser this surface. True if it is a mirror, so that what it shows should replace it.
bool leave_guides(Path path, Vertex v) {
    Brdf brdf = v.brdf;
    vec3 not_mirrored = brdf.diffuse + brdf.sheen_albedo + brdf.transmitted + brdf.diffuse_transmitted,
         albedo = not_mirrored + brdf.specular_albedo + brdf.coat_albedo;
    albedo = has_feature(TRACE_FOR_FILTER) ? clamp(path.weight * expected_light(v, albedo), 0.002, 1e6)
                                           : clamp(path.weight * albedo, 0.01, 1.0);
    args.samples.planes[PLANE_ALBEDO].at[own.path] =
        vec4(albedo, has_feature(TRACE_FOR_FILTER) ? 1.0 - v.material.coverage : v.material.roughness);
    args.samples.planes[PLANE_NORMAL].at[own.path].xyz = brdf.frame[2];
    return largest(not_mirrored) < 0.02 && brdf.alpha.x < 0.01 && brdf.coat_alpha < 0.01;
}

vec3 origin_towards(Vertex v, vec3 direction) {
    return v.surface.position +
           v.material.face_normal * (dot(direction, v.material.face_normal) < 0.0 ? -v.ray_offset : v.ray_offset);
}

// Of the path's weight and the light, what reaches the camera if nothing is in the way.
vec3 carried_light(Path path, LightSample light, vec3 scattered) {
    vec3 carried = path.weight * light.light * scattered;
    if (has_feature(FEATURE_TRANSMISSION) && path.media.x != 0u && light.t_max < FARTHEST)
        carried *= exp(-args.batch.scene.materials.at[path.media.x - 1u].absorption * light.t_max);
    return carried;
}

vec3 scattered_from_lamp(Vertex v, vec3 to_lamp, bool is_clear) {
    vec3 light = scattered_light(v.brdf, to_lamp);
    if (is_clear) light += transmitted_light(v.brdf, v.material, to_lamp);
    return light;
}

// No ray can hit a punctual light, so its shadow rays pass through glass. Only the camera also sees it glow in glass:
// for other rays that would count the light twice.
void light_by_lamp(Path path, Vertex v, bool is_seen) {
    bool is_clear = has_feature(FEATURE_TRANSMISSION) && v.lobes[LOBE_TRANSMISSION] > 0.0 &&
                    (path.state & PATH_FROM_CAMERA) != 0u && v.material.thickness == 0.0;
    uint count = view_light_count(args.batch, own.view);
    if (count == 0u) return;
    bool from_both_sides = is_clear || far_side_fraction(v.brdf) > 0.0;
    LightSample lamp = sample_lamp(v.surface.position, v.brdf.frame[2], from_both_sides);
    vec3 light = carried_light(path, lamp, scattered_from_lamp(v, lamp.direction, is_clear));

    bool is_separate = has_feature(TRACE_FOR_FILTER) && is_seen && count <= MAX_SEPARATE_LAMPS;
    if (is_separate) {
        vec3 unshadowed = count == 1u ? light : vec3(0);
        for (uint i = 0u; count > 1u && i < count; i++) {
            LightSample each = weigh_lamp(i, v.surface.position, v.brdf.frame[2], from_both_sides);
            if (each.pdf > 0.0)
                unshadowed += carried_light(path, each, scattered_from_lamp(v, each.direction, is_clear));
        }
        add_to_plane(PLANE_UNSHADOWED, unshadowed);
    }
    if (!is_sound(light)) return;
    float facing = dot(v.brdf.frame[2], lamp.direction);
    vec3 side = from_both_sides && facing < 0.0 ? -v.material.face_normal : v.material.face_normal;
    if (args.light_spread > 0.0) {
        vec3 spread = sample_cosine(random_pair(USE_SPREAD));
        spread = normalize(basis_around(lamp.direction) * vec3(spread.xy * args.light_spread, 1));
        if (dot(spread, side) > 0.0) lamp.direction = spread;
    }
    vec3 origin = shadow_receiver(v.surface, v.material, facing) + side * v.ray_offset;
    cast_shadow_ray(QUEUE_LAMPS,
                    ShadowRay(origin, lamp.direction, light, lamp.t_max, is_separate ? PLANE_LAMPS : PLANE_LIGHT));
}

void light_by_area(Path path, Vertex v) {
    vec3 origin = origin_towards(v, v.material.face_normal);
    LightSample area = sample_area_light(origin);
    bool is_behind = far_side_fraction(v.brdf) > 0.0 && dot(area.direction, v.brdf.frame[2]) < 0.0;
    if (area.pdf == 0.0 || is_behind != (dot(area.direction, v.material.face_normal) <= 0.0)) return;
    float mis_weight = 1.0 - material_mis_weight(reflection_pdf(v.brdf, v.lobes, area.direction), area.pdf);
    vec3 light = carried_light(path, area, mis_weight * scattered_light(v.brdf, area.direction));
    if (is_sound(light))
        cast_shadow_ray(QUEUE_AREAS,
                        ShadowRay(origin_towards(v, area.direction), area.direction, light, area.t_max, PLANE_LIGHT));
}

// Rays cannot hit lines and points. One that the rasteriser found behind glass ends the ray that passes the glass.
float distance_to_line(Path path, Vertex v) {
    float depth;
    bool has_face;
    if (rasterised_hit(depth, has_face).draw == NO_INDEX || has_face) return FARTHEST;
    vec3 seen = to_view(OWN_SLICE, v.surface.position);
    return max(depth - (has_lens(OWN_SLICE) ? safe_length(seen) : seen.z), 0.0) / max(depth_rate(path.direction), 0.1);
}

// Where light comes by way of a broad lobe, sharp highlights further on would be fireflies. The modes that are not the
// reference blur them (Kaplanyan and Dachsbacher 2013).
void regularise(inout Path path) {
    uint least = uint(255.0 * args.regularisation * inversesqrt(sqrt(max(PI * path.pdf, 1.0))));
    uint before = bitfieldExtract(path.state, int(PATH_ROUGHNESS_SHIFT), 8);
    path.state = bitfieldInsert(path.state, max(least, before), int(PATH_ROUGHNESS_SHIFT), 8);
}

// From its first dispersive surface on, a path carries one of red, green and blue.
uint single_channel(inout Path path) {
    uint channel = bitfieldExtract(path.state, int(PATH_CHANNEL_SHIFT), 2);
    if (channel > 0u) return channel - 1u;
    channel = min(uint(3.0 * random_pair(USE_CHOICES).y), 2u);
    path.weight *= 3.0 * vec3(equal(uvec3(channel), uvec3(0, 1, 2)));
    path.state |= channel + 1u << PATH_CHANNEL_SHIFT;
    return channel;
}

// Gives the path its next ray. A direction that shading normals send to the wrong side of the face is mirrored in it,
// so that no energy is lost.
void scatter(inout Path path, Vertex v, float choice) {
    // One point gives the lobe and the direction, so that each lobe's directions stay evenly spread.
    vec2 random = random_pair(USE_DIRECTION);
    uint lobe = choose_of_four(v.lobes, random.x);
    bool crosses = false;
    if (has_feature(FEATURE_TRANSMISSION) && lobe == LOBE_TRANSMISSION) {
        if (has_feature(FEATURE_DISPERSION) && v.material.dispersion > 0.0 && v.material.thickness > 0.0)
            v.material.ior = dispersed_iors(v.material)[single_channel(path)];
        path.direction = sample_transmission(v.brdf, v.material, vec3(random, choice));
        path.weight *= v.brdf.transmitted / v.lobes[LOBE_TRANSMISSION];
        path.pdf = 0.0;
        crosses = dot(path.direction, v.brdf.frame[2]) < 0.0;
    } else {
        path.direction = sample_reflection(v.brdf, lobe, random);
        path.pdf = reflection_pdf(v.brdf, v.lobes, path.direction);
        path.weight *= path.pdf > 0.0 ? scattered_light(v.brdf, path.direction) / path.pdf : vec3(0);
        crosses = has_feature(FEATURE_DIFFUSE_TRANSMISSION) && lobe == LOBE_DIFFUSE &&
                  dot(path.direction, v.brdf.frame[2]) < 0.0;
        // Light runs along inside thin glass by many reflections, which are no bounces.
        bool stays_in_glass = v.material.is_back && v.material.thickness > 0.0 && lobe == LOBE_SPECULAR &&
                              v.lobes[LOBE_TRANSMISSION] > 0.0;
        path.state = (path.state & ~PATH_FROM_CAMERA) + uint(!stays_in_glass);
        regularise(path);
    }
    if (crosses && v.material.thickness > 0.0)
        path.media = v.material.is_back ? uvec3(path.media.yz, 0) : uvec3(v.surface.material + 1u, path.media.xy);
    if (crosses != (dot(path.direction, v.material.face_normal) < 0.0)) {
        path.direction = reflect(path.direction, v.material.face_normal);
        path.pdf = 0.0;
    }
    path.direction = unit_or(path.direction, v.material.face_normal);
    path.origin = origin_towards(v, path.direction);
    bool is_from_camera = (path.state & PATH_FROM_CAMERA) != 0u;
    path.t_max = has_feature(FEATURE_LINES) && crosses && is_from_camera ? distance_to_line(path, v) : FARTHEST;
    path.state &= ~RAY_CULLS_BACKS;
    if (is_from_camera && path.media.x == 0u && (OWN_SLICE.flags & SLICE_DOUBLE_SIDED) == 0u)
        path.state |= RAY_CULLS_BACKS;
}

void find_material(inout Path path, bool is_first, inout Vertex v) {
    bool is_volume = has_feature(FEATURE_TRANSMISSION) &&
                     has_flag(material_pointer(args.batch.scene, v.surface.material), MATERIAL_VOLUME);
    v.material = material_at(args.batch.scene, v.surface, is_volume || (path.state & RAY_CULLS_BACKS) == 0u);
    v.material.thickness = float(is_volume); // rays measure the way themselves, whatever a thickness map says
    float least_roughness = float(bitfieldExtract(path.state, int(PATH_ROUGHNESS_SHIFT), 8)) / 255.0;
    v.material.roughness = max(v.material.roughness, least_roughness);
    v.material.clearcoat_roughness = max(v.material.clearcoat_roughness, least_roughness);
    // An eye that sees a volume's back is inside it.
    if (is_first && is_volume && v.material.is_back) path.media.x = v.surface.material + 1u;
    if (has_feature(FEATURE_TRANSMISSION) && path.media.x != 0u)
        path.weight *= exp(-args.batch.scene.materials.at[path.media.x - 1u].absorption *
                           distance(path.origin, v.surface.position));
}

// Russian roulette. Noise shows more in a dark pixel, so at first a path is judged against its own first bounce.
float survival_probability(inout Path path) {
    uint bounces = path.state & PATH_BOUNCES;
    float weight = largest(path.weight);
    if (bounces <= 1u) {
        path.state = bitfieldInsert(path.state, uint(255.0 * sqrt(saturate(weight))), int(PATH_SCALE_SHIFT), 8);
        return 1.0;
    }
    float first = square(float(bitfieldExtract(path.state, int(PATH_SCALE_SHIFT), 8) + 1u) / 256.0);
    return min(bounces <= 3u ? weight / (first * args.sure_weight) : weight, 1.0);
}

// False if the path ends here.
bool advance(inout Path path, RayHit hit, bool is_first) {
    Vertex v;
    find_surface(path, hit, is_first, v);
    find_material(path, is_first, v);
    if (v.material.is_unlit) {
        if (has_feature(TRACE_FOR_FILTER) && is_first && v.surface.has_face)
            args.samples.planes[PLANE_ALBEDO].at[own.path].w = 1.0 - v.material.coverage;
        add_to_plane(found_plane(path), path.weight * unlit_color(v.material));
        return false;
    }
    v.brdf = brdf_of(v.material, v.surface.to_eye, OWN_VIEW.environment);
    v.lobes = lobe_probabilities(v.brdf);
    if (has_feature(TRACE_EMITTERS)) {
        float passed = coat_passes(material_pointer(args.batch.scene, v.surface.material),
                                   dot(path.direction, v.surface.face_normal));
        vec3 emitted =
            is_first ? v.brdf.emissive : v.material.emissive * material_mis_weight(path.pdf, v.emitter_pdf) * passed;
        add_to_plane(found_plane(path), path.weight * emitted);
    }
    bool is_seen = has_feature(TRACE_GUIDES) && (path.state & PATH_SEEKS_GUIDES) != 0u;
    if (is_seen && !leave_guides(path, v)) path.state &= ~PATH_SEEKS_GUIDES;
    if ((path.state & PATH_BOUNCES) > args.max_bounces) return false;

    if (has_feature(FEATURE_LIGHTS)) light_by_lamp(path, v, is_seen);
    // On a mirror, whose guides are still sought, a light's sample mostly adds noise. Only with many samples is the
    // noise of a small sun's glint the greater.
    bool samples_areas = args.sampling != SAMPLING_MATERIALS &&
                         ((path.state & PATH_SEEKS_GUIDES) == 0u || args.total_samples >= MANY_SAMPLES);
    if (samples_areas) light_by_area(path, v);
    vec2 choice_and_fate = random_pair(USE_FATE);
    scatter(path, v, choice_and_fate.x);
    if (!samples_areas) path.pdf = 0.0;

    float survival = survival_probability(path);
    if (!is_sound(path.weight) || choice_and_fate.y >= survival) return false;
    path.weight /= survival;
    return true;
}

#endif
