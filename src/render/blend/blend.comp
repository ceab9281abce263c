#version 460
// Takes the pixels that have layers. It shades those from front to back, until they hide what is left, and puts them
// over the opaque colour.
#include "render/shade/args.h"

KERNEL_ARGS(gpu_shade_args);
#define SHADE args
layout(local_size_x = GROUP_SIZE) in;

#include "render/blend/layers.glsl"
#include "render/post/blur.glsl"
#include "render/shade/parts.glsl"

const uint SAMPLES = has_feature(SHADE_MULTISAMPLES) ? MULTISAMPLES : 1u;

// Layers behind less than this are left out. A thousand times the brightest display light would show as one level.
const float NEGLIGIBLE = 1e-6;
const float TWIN_DEPTH = 1e-5; // a back face this close behind a front face is its twin

// The sample so far is `light`, plus `passed` times the opaque colour, plus `transmitted` times what lies behind the
// deepest transmissive layer, which may bend and blur it.
struct Stack {
    vec3 light, transmitted;
    float passed;
    float front_depth; // of the last layer, if that was a front face
    // The deepest transmissive layer's front.
    vec3 position, to_eye, normal, iors;
    float thickness, roughness, depth;
    // The way to the environment, bent at each face of each volume as if they all lay in this pixel (after Wyman 2005).
    // `escaping` is the part that goes all of it; `reflected` is the environment's light on the parts that turn back.
    vec3 direction, reflected;
    float escaping;
    bool is_inside;
};

vec4 backdrop_level(Part part, uint level, vec2 position) {
    return read_blur_level(ReadVec4s(args.backdrop.levels[level]), level, args.batch.size, part.site.slice / SAMPLES,
                           position);
}

// The opaque scene, bent and blurred by a transmissive surface. `opaque` is what lies straight behind.
vec4 refracted_backdrop(Part part, Stack stack, vec3 direction, vec4 opaque) {
    Site site = part.site;
    gpu_slice slice = part_slice(part);
    uint own_slice = part.first_slice + findLSB(part.mask);
    vec4 p = project_through(args.batch.views.at[site.view].lens, slice,
                             to_view(slice, stack.position + direction * stack.thickness));
    vec2 position = p.w > 0.0 ? clamp(p.xy / p.w, vec2(0.5), vec2(slice.size) - 0.5) : vec2(site.pixel) + 0.5;
    float behind = key_depth(args.visibility.at[pixel_index(slice.size, own_slice, uvec2(position))].y);
    if (behind < stack.depth || stack.thickness == 0.0) {
        // What stands in front of the glass cannot be seen through it.
        position = vec2(site.pixel) + 0.5;
        behind = key_depth(args.visibility.at[pixel_index(slice.size, own_slice, site.pixel)].y);
    }
    float pixel = pixel_size(slice, stack.depth), limit = 0.25 * float(slice.size.y) * pixel;
    float spread = square(stack.roughness) * clamp(behind - stack.depth, 0.25 * limit, limit) / pixel;
    float level = min(log2(1.0 + spread), float(args.backdrop.level_count - 1u));
    uint lower = uint(level);
    vec4 color = backdrop_level(part, lower, position);
    if (SAMPLES > 1u && lower == 0u) {
        // The pixel's own mean also holds what its other samples show, perhaps before the glass.
        vec2 nearness = max(1.0 - abs(position - vec2(site.pixel) - 0.5), 0.0);
        vec4 own = args.backdrop.levels[0].at[pixel_index(slice.size, site.slice / SAMPLES, site.pixel)];
        color = max(color + nearness.x * nearness.y * (opaque - own), 0.0);
    }
    if (level == float(lower)) return color;
    return mix(color, backdrop_level(part, lower + 1u, position), level - float(lower));
}

// What the transmissive layers show of the things behind them, and where there are none, of the background.
vec3 seen_through(Part part, Stack stack, vec4 opaque, float ior) {
    Site site = part.site;
    vec3 inward = refract(-stack.to_eye, stack.normal, 1.0 / ior);
    if (has_feature(FEATURE_REFRACTION) && (stack.thickness > 0.0 || stack.roughness > 0.0))
        opaque = refracted_backdrop(part, stack, inward, opaque);
    vec3 direction = stack.direction;
    if (has_feature(FEATURE_DISPERSION)) direction += inward - refract(-stack.to_eye, stack.normal, 1.0 / stack.iors.y);
    vec3 far =
        args.to.background.a > 0.0
            ? background_through_glass(args.to, stack.transmitted)
            : stack.transmitted * (stack.reflected + stack.escaping * environment_glossy(environment_at(site),
                                                                                         direction, stack.roughness));
    return stack.transmitted * opaque.rgb + (1.0 - opaque.a) * far;
}

// With dispersion each channel bends by itself. One call in a loop keeps the shader short.
vec3 seen_through(Part part, Stack stack, vec4 opaque) {
    vec3 seen = vec3(0);
    int channel = has_feature(FEATURE_DISPERSION) && stack.iors.x != stack.iors.z ? 2 : 0;
    bool is_dispersed = channel > 0;
    do {
        vec3 own = seen_through(part, stack, opaque, stack.iors[channel]);
        seen = is_dispersed ? mix(seen, own, equal(ivec3(0, 1, 2), ivec3(channel))) : own;
    } while (has_feature(FEATURE_DISPERSION) && --channel >= 0);
    return finite(seen);
}

// The back of a volume is not shaded. It only bends the way to the environment, or turns it back.
void leave_volume(inout Stack stack, Site site, vec3 outward) {
    if (!stack.is_inside) return;
    stack.is_inside = false;
    vec3 normal = facing_eye(-outward, -stack.direction), bent = refract(stack.direction, normal, stack.iors.y);
    float reflectance = bent == vec3(0) ? 1.0
                                        : mix(square((stack.iors.y - 1.0) / (stack.iors.y + 1.0)), 1.0,
                                              schlick_weight(dot(bent, -normal)));
    // What turns back leaves by faces that this pixel does not know, so it sees a wide part of the environment.
    stack.reflected +=
        stack.escaping * reflectance *
        environment_glossy(environment_at(site), reflect(stack.direction, normal), max(stack.roughness, 0.6));
    stack.escaping *= 1.0 - reflectance;
    if (bent != vec3(0)) stack.direction = bent;
}

void add_layer(inout Stack stack, Part part, uint id) {
    Site site = part.site;
    Fragment fragment = part_fragment(part, id);
    Surface s = fragment.surface;
    if (has_feature(FEATURE_REFRACTION) && has_flag(material_pointer(args.batch.scene, s.material), MATERIAL_VOLUME) &&
        dot(s.face_normal, s.to_eye) < 0.0 && (stack.is_inside || !sees_backs(site))) {
        leave_volume(stack, site, s.normal);
        return;
    }
    Material m = material_at(args.batch.scene, s, sees_backs(site));
    if (m.coverage == 0.0) return;
    if (m.is_back && abs(fragment.hit.depth - stack.front_depth) <= TWIN_DEPTH * fragment.hit.depth) return;
    stack.front_depth = m.is_back ? -1.0 : fragment.hit.depth;

    Brdf brdf = brdf_of(m, s.to_eye, environment_at(site));
    vec3 arriving = (stack.passed + stack.transmitted) * m.coverage;
    stack.light += arriving * (m.is_unlit ? unlit_color(m) : finite(light_surface(site, s, m, brdf, 1.0)));
    stack.passed *= 1.0 - m.coverage;
    stack.transmitted *= 1.0 - m.coverage;
    if (!has_feature(FEATURE_TRANSMISSION) || m.transmission == 0.0 || m.is_unlit) return;
    stack.transmitted += arriving * brdf.transmitted * exp(-m.absorption * m.thickness);
    stack.position = s.position;
    stack.to_eye = s.to_eye;
    stack.normal = brdf.frame[2];
    stack.iors = dispersed_iors(m);
    stack.thickness = m.thickness;
    stack.roughness = transmission_roughness(m);
    stack.depth = fragment.hit.depth;
    if (m.thickness == 0.0 || stack.is_inside) return;
    stack.direction = refract(stack.direction, facing_eye(stack.normal, -stack.direction), 1.0 / stack.iors.y);
    stack.is_inside = true;
}

List list_at(uint slice, uvec2 pixel) {
    return list_of(args.layers, strip_index(args.layers, slice, pixel), pixel);
}

vec4 opaque_at(uint slice, uvec2 pixel) {
    return args.colors.at[pixel_index(args.batch.size, slice, pixel)];
}

// The result is linear in the opaque colour, so the mean of that serves a whole part.
vec4 shade_part(Part part) {
    Site site = part.site;
    List list = list_at(part.first_slice + findLSB(part.mask), site.pixel);
    Stack stack = Stack(vec3(0), vec3(0), 1.0, -1.0, vec3(0), vec3(0, 0, 1), vec3(0, 0, 1), vec3(1), 0.0, 0.0, 1.0,
                        ray_direction(part_slice(part), site.pixel), vec3(0), 1.0, false);
    for (uint i = 0u; i < list.count && stack.passed + largest(stack.transmitted) >= NEGLIGIBLE; i++)
        add_layer(stack, part, args.layers.pool.at[list.start + i * STRIP].x);

    vec4 opaque = vec4(0);
    for (uint i = 0u; i < SAMPLES; i++)
        if ((part.mask >> i & 1u) != 0u) opaque += opaque_at(part.first_slice + i, site.pixel);
    opaque = mean_of(opaque, float(bitCount(part.mask)));
    if (has_feature(FEATURE_TRANSMISSION) && largest(stack.transmitted) > 0.0)
        stack.light += seen_through(part, stack, opaque);
    if (stack.passed < 1.0) report_shown(args.batch, site.view);
    return vec4(stack.light + stack.passed * opaque.rgb, 1.0 - stack.passed * (1.0 - opaque.a));
}

uint first_pixel, pixel_count; // the group's, among those with layers; all of them

uvec3 pixel_of(uint thread) {
    return layered_pixel(args.layers, min(first_pixel + thread, pixel_count - 1u));
}

void blend_pixels() {
    uvec3 own = pixel_of(gl_LocalInvocationID.x);
    uint first = own.x, present = 0u;
    uvec2 pixel = own.yz;
    bool is_wanted = first_pixel + gl_LocalInvocationID.x < pixel_count && pixel.x < args.batch.size.x &&
                     is_in_window(args.layers, args.layers.runs.at[strip_index(args.layers, first, pixel)]);
    uvec4 hashes = uvec4(0);
    for (uint i = 0u; i < SAMPLES && is_wanted; i++) {
        List list = list_at(first + i, pixel);
        present |= uint(list.count > 0u) << i;
        if (SAMPLES > 1u && list.count > 0u) hashes[i] = args.layers.pool.at[list.start].y;
    }
    vec4 alone, sum = vec4(0);
    if (SAMPLES > 1u)
        shade_parts(hashes, present);
    else if (present != 0u)
        SCALARIZE(slice, first, alone = shade_part(one_sample(slice, pixel)))
    if (!is_wanted) return;

    for (uint i = 0u; i < SAMPLES; i++) {
        vec4 color = (present >> i & 1u) == 0u ? opaque_at(first + i, pixel) : SAMPLES > 1u ? shaded_sample(i) : alone;
        if (has_feature(SHADE_FINISHES))
            sum += finished_sample(args.batch, args.to, first + i, pixel, color);
        else
            args.colors.at[pixel_index(args.batch.size, first + i, pixel)] = color;
    }
    if (has_feature(SHADE_FINISHES))
        write_output(args.to, pixel_index(args.batch.size, first / SAMPLES, pixel), mean_of(sum, float(SAMPLES)));
}

void main() {
    pixel_count = args.layers.counters.at[0].strip_count * STRIP;
    first_pixel = gl_WorkGroupID.x * GROUP_SIZE;
    do blend_pixels();
    while ((first_pixel += gl_NumWorkGroups.x * GROUP_SIZE) < pixel_count);
}
