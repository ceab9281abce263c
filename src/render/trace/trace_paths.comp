#version 460
// One thread a path: traces its ray, and queues the hit or ends the path.
#include "render/bvh/hits.glsl"
#include "render/trace/miss.glsl"

RayHit trace_camera_ray() {
    Path path = camera_path();
    RayHit hit = NO_HIT;
    Ray ray = camera_ray(path);
    bool has_aperture = OWN_VIEW.lens.aperture > 0.0; // the rasteriser's rays are then not these
    if (has_feature(TRACE_HYBRID | FEATURE_LINES)) {
        // A decal on a rasterised triangle is before it, and a triangle under a line is not.
        float depth;
        bool has_face;
        hit = rasterised_hit(depth, has_face);
        if (has_face && has_aperture) hit = NO_HIT;
        if (hit.draw != NO_INDEX)
            ray.t_max = depth * (1.0 + (has_face ? 2.0 : -2.0) * SAME_DEPTH) / depth_rate(path.direction);
    }
    if (has_feature(TRACE_HYBRID) && !has_aperture) ray.flags |= RAY_SEEKS_LAYERS;
    float nearest_alpha = 1.0;
    if ((!has_feature(TRACE_HYBRID) || has_feature(TRACE_LAYERS)) && path.direction != vec3(0)) {
        RayHit traced = has_feature(TRACE_DITHER) ? closest_hit_by_layers(own_tlas(), ray, nearest_alpha)
                                                  : closest_hit(own_tlas(), ray);
        if (traced.draw != NO_INDEX) hit = traced;
    }
    if (has_feature(TRACE_DITHER)) args.dither.at[own.path] = nearest_alpha * (1.0 - nearest_alpha);
    if (hit.draw != NO_INDEX)
        report_shown(args.batch, own.view);
    else
        start_sample(finished_sample(args.batch, args.to, own.slice, own.pixel, vec4(0)), 0.0, vec4(0));
    return hit;
}

RayHit trace_later_ray() {
    RayHit hit = closest_hit(own_tlas(), ray_of(load_path()));
    // Loading the path again leaves the registers to the traversal.
    return hit.draw != NO_INDEX ? hit : miss(load_path());
}

void main() {
    uint count = queue_length(QUEUE_PATHS);
    if (gl_GlobalInvocationID.x == 0u && (!has_feature(TRACE_HYBRID) || has_feature(TRACE_LAYERS))) count_rays(count);
    FOR_EACH_THREAD(i, count) {
        take_path(has_feature(TRACE_CAMERA) ? i : args.live_paths.at[i]);
        RayHit hit = has_feature(TRACE_CAMERA) ? trace_camera_ray() : trace_later_ray();
        if (hit.draw == NO_INDEX) continue;
        uint first = HIT_QUADS * enqueue(0u, QUEUE_HITS);
        args.hits.at[first] = uvec4(own.path, hit.draw, floatBitsToUint(hit.barycentrics));
        args.hits.at[first + 1u] = uvec4(hit.vertices, hit.element);
    }
}
