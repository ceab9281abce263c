// Rasterising through a lens, where edges are curves: each pixel in an element's box tests its own ray.
#ifndef TUFF_RENDER_RASTER_LENS_GLSL
#define TUFF_RENDER_RASTER_LENS_GLSL

#include "render/raster/triangle.glsl"

// In view space.
struct LensTriangle {
    mat3 corners;
    vec3 normal;
    vec2 axial_range;
    bool is_back;
};

LensTriangle lens_triangle(Task task, gpu_slice slice, mat3 corners) {
    gpu_lens lens = args.batch.views.at[slice.view].lens;
    vec3 normal = unit_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3(0));
    return LensTriangle(corners, normal, vec2(lens.axial_near, lens.axial_far),
                        is_back_facing(task.draw.flags, dot(normal, corners[0]) > 0.0));
}

vec2 lens_pixel(gpu_lens lens, gpu_slice slice, vec3 direction) {
    return lens_project(lens, direction) * slice.focal + slice.center;
}

ivec4 pixels_between(gpu_slice slice, vec2 low, vec2 high) {
    const float MARGIN = 0.02 + float(SAMPLE_REACH) / float(PIXEL);
    return pixels_within(slice.size, vec4(low - MARGIN, high + MARGIN) - 0.5);
}

// A cone that crosses a pole or the seam takes whole rows.
ivec4 panorama_box(gpu_lens lens, gpu_slice slice, vec3 axis, float angle) {
    vec2 center = lens_project(lens, axis),
         spread = vec2(1.01 * asin(min(sin(angle) / max(length(axis.xz), 1e-9), 1.0)) + 1e-3, angle);
    if (abs(center.y) + angle > 0.5 * PI - 1e-3 || abs(center.x) + spread.x > PI) spread.x = 2.0 * PI;
    return pixels_between(slice, (center - spread) * slice.focal + slice.center,
                          (center + spread) * slice.focal + slice.center);
}

// The first and last pixels that a triangle may cover, from a cone around it.
ivec4 lens_pixel_box(gpu_lens lens, gpu_slice slice, mat3 corners) {
    mat3 d = mat3(unit_or(corners[0], vec3(0)), unit_or(corners[1], vec3(0)), unit_or(corners[2], vec3(0)));
    vec3 axis = unit_or(d[0] + d[1] + d[2], vec3(0));
    float chord = largest(vec3(distance(d[0], axis), distance(d[1], axis), distance(d[2], axis))),
          angle = 1.05 * chord + 1e-6;
    if (!(chord < 0.9)) return ivec4(0, 0, slice.size - 1u);
    if (lens.model == LENS_PANORAMA) return panorama_box(lens, slice, axis, angle);

    float outside = angle_from_axis(axis) - lens.max_angle;
    if (outside > angle) return ivec4(0, 0, -1, -1);
    if (outside + angle < 0.0) {
        // An edge bulges by the square of its length.
        mat3x2 p = mat3x2(lens_pixel(lens, slice, d[0]), lens_pixel(lens, slice, d[1]), lens_pixel(lens, slice, d[2]));
        float bulge = min(4.0 * angle, 1.0) * angle * lens.max_scale;
        return pixels_between(slice, min(p[0], min(p[1], p[2])) - bulge, max(p[0], max(p[1], p[2])) + bulge);
    }
    vec2 rim = exact_cos_sin(lens.max_angle);
    if (outside > 0.0) axis = vec3(unit_or(vec3(axis.xy, 0), vec3(1, 0, 0)).xy * rim.y, rim.x);
    vec2 center = lens_pixel(lens, slice, axis);
    float radius = 1.2 * (angle + max(outside, 0.0)) * lens.max_scale;
    return pixels_between(slice, center - radius, center + radius);
}

// A triangle's edges are planes through the eye, and across a tile the rays are nearly linear. This gives straight
// edges, moved out by more than the rays bend, which hold all of the tile's pixels that the triangle may cover.
Tile set_up_lens_tile(mat3 corners, gpu_slice slice, ivec4 pixels) {
    const float STEP = 65536.0; // about the most that an edge function changes from a pixel to the next
    ivec2 middle = (pixels.xy + pixels.zw) / 2, reach = max(pixels.zw - middle, 1);
    Tile tile = Tile(pixels.xy, pixels.zw - pixels.xy, ivec3(0), ivec3(0), ivec3(0), vec3(0), vec3(0), 0.0, 0.0, false);
    // The lens has no rays past the image.
    middle = min(max(middle, reach), ivec2(slice.size) - 1 - reach);
    vec3 center = lens_ray(slice, middle);
    mat2x3 slopes = mat2x3(lens_ray(slice, middle + ivec2(reach.x, 0)) - lens_ray(slice, middle - ivec2(reach.x, 0)),
                           lens_ray(slice, middle + ivec2(0, reach.y)) - lens_ray(slice, middle - ivec2(0, reach.y)));
    slopes = mat2x3(slopes[0] / float(2 * reach.x), slopes[1] / float(2 * reach.y));
    float bend = 0.0, pixel = max(length(slopes[0]), length(slopes[1]));
    [[unroll]] for (int i = 0; i < 9; i++) {
        ivec2 offset = (ivec2(i % 3, i / 3) - 1) * reach;
        vec3 ray = lens_ray(slice, middle + offset);
        bend = max(bend, ray == vec3(0) ? FARTHEST : distance(ray, center + slopes * vec2(offset)));
    }
    if (!(bend < 4.0 * pixel) || any(lessThan(middle, reach))) return tile;

    mat3 inward;
    for (int i = 0; i < 3; i++)
        inward[i] = unit_or(cross(unit_or(corners[i], vec3(0)), corners[(i + 1) % 3] - corners[i]), vec3(0));
    vec3 normal = unit_or(cross(corners[1] - corners[0], corners[2] - corners[0]), vec3(0));
    inward *= sign(dot(normal, corners[0])) * STEP / pixel;
    vec3 start = (center + slopes * vec2(pixels.xy - middle)) * inward + STEP * (0.01 + (2.0 * bend + 1e-5) / pixel);
    tile.inside = ivec3(clamp(start, -1e9, 1e9));
    tile.step_x = ivec3(slopes[0] * inward);
    tile.step_y = ivec3(slopes[1] * inward);
    if (misses_tile(tile.inside, tile.step_x, tile.step_y, tile.last)) tile.last = ivec2(-1);
    return tile;
}

bool is_between_planes(gpu_slice slice, vec2 axial_range, vec3 ray, float depth) {
    return depth >= slice.near && depth * ray.z >= axial_range.x && depth * ray.z <= axial_range.y;
}

// Woop, Benthin and Wald 2013: seen along the ray, triangles that share an edge get opposite values for it, so the test
// is watertight. A value of zero goes by the top-left rule.
void put_lens_pixel(LensTriangle t, Source source, gpu_slice slice, ivec2 pixel) {
    vec3 ray = lens_ray(slice, pixel);
    mat3 axes = basis_around(ray);
    mat3 rows = transpose(t.corners);
    precise vec3 x = fma(axes[0].xxx, rows[0], fma(axes[0].yyy, rows[1], axes[0].z * rows[2]));
    precise vec3 y = fma(axes[1].xxx, rows[0], fma(axes[1].yyy, rows[1], axes[1].z * rows[2]));
    precise vec3 edges = x.yzx * y.zxy - y.yzx * x.zxy;
    float area = edges.x + edges.y + edges.z;
    vec3 sides = mix(sign(edges), sign(2.0 * sign(y.yzx - y.zxy) + sign(x.zxy - x.yzx)), equal(edges, vec3(0)));
    if (ray == vec3(0) || area == 0.0 || sides != vec3(sign(area))) return;
    float depth = dot(edges / area, ray * t.corners);
    if (!is_between_planes(slice, t.axial_range, ray, depth)) return;
    float slack = DEPTH_ROUNDING * largest(abs(ray * t.corners)) / max(abs(dot(ray, t.normal)), 0.01);
    put_fragment(source, uvec2(pixel), t.is_back ? depth + BACK_FACE_BIAS * slack : depth, slack);
}

void fill_lens_box(LensTriangle t, Source source, gpu_slice slice, ivec4 box) {
    for (int y = box.y; y <= box.w; y++)
        for (int x = box.x; x <= box.z; x++) put_lens_pixel(t, source, slice, ivec2(x, y));
}

// As fill_tile.
void fill_lens_tile(Tile tile, LensTriangle t, Source source, gpu_slice slice, ivec2 offset, ivec2 stride) {
    vec3 per_step = 1.0 / vec3(tile.step_x);
    for (int y = offset.y; y <= tile.last.y; y += stride.y) {
        ivec2 span = row_span(tile, y, per_step);
        for (int x = span.x + offset.x; x <= span.y; x += stride.x)
            put_lens_pixel(t, source, slice, tile.first + ivec2(x, y));
    }
}

// Steps along the arc, by less than a pixel. A point is a line of one step.
void draw_lens_line(Source source, gpu_lens lens, gpu_slice slice, vec3 from, vec3 to) {
    const float MAX_STEPS = 16384.0;
    vec3 start = unit_or(from, vec3(0, 0, 1)), end = unit_or(to, start), normal = cross(start, end);
    vec3 across = unit_or(cross(normal, start), vec3(0));
    float arc = exact_atan(length(normal), dot(start, end)),
          steps = clamp(ceil(1.5 * arc * lens.max_scale), 1.0, MAX_STEPS);
    ivec2 last = ivec2(-2);
    for (float i = 0.5; i < steps; i++) {
        vec2 turn = exact_cos_sin(arc * i / steps);
        vec3 ray = start * turn.x + across * turn.y;
        ivec2 pixel = ivec2(floor(clamp(lens_pixel(lens, slice, ray), -1.0, 65536.0)));
        float depth = hit_line(mat3(from, to, to), ray * mat3(from, to, to), vec3(0), ray).depth;
        if (pixel == last || any(greaterThanEqual(uvec2(pixel), slice.size)) || angle_from_axis(ray) > lens.max_angle)
            continue;
        last = pixel;
        if (is_between_planes(slice, vec2(lens.axial_near, lens.axial_far), ray, depth) &&
            lens_ray(slice, pixel) != vec3(0))
            put_fragment(source, uvec2(pixel), depth, DEPTH_ROUNDING * depth);
    }
}

#endif
