// OpenCV's two models of distortion, and the equirectangular panorama. Image points here are in focal lengths from the
// principal point.
#ifndef TUFF_RENDER_SHARED_LENS_GLSL
#define TUFF_RENDER_SHARED_LENS_GLSL

#include "render/shared/math.glsl"

// How far from the axis a ray at `angle` from it lands, leaving out tangential distortion.
float lens_radius(gpu_lens lens, float angle) {
    float k[5] = lens.coefficients;
    if (lens.model == LENS_FISHEYE) {
        float a = square(angle);
        return angle * (1.0 + a * (k[0] + a * (k[1] + a * (k[2] + a * k[3]))));
    }
    float r = tan(angle), a = r * r;
    return r * (1.0 + a * (k[0] + a * (k[1] + a * k[4])));
}

// Brown and Conrady's model. `jacobian` is the result's derivative.
vec2 distort(gpu_lens lens, vec2 p, out mat2 jacobian) {
    float k[5] = lens.coefficients;
    float r2 = dot(p, p), radial = 1.0 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));
    float slope = 2.0 * (k[0] + r2 * (2.0 * k[1] + 3.0 * r2 * k[4]));
    float mixed = slope * p.x * p.y + 2.0 * (k[2] * p.x + k[3] * p.y);
    jacobian = mat2(radial + slope * p.x * p.x + 2.0 * k[2] * p.y + 6.0 * k[3] * p.x, mixed, mixed,
                    radial + slope * p.y * p.y + 6.0 * k[2] * p.y + 2.0 * k[3] * p.x);
    return p * radial + 2.0 * p.x * p.y * vec2(k[2], k[3]) + vec2(k[3], k[2]) * (r2 + 2.0 * p * p);
}

// Vulkan lets the built-in sine and arc tangent err by a part in 2,000, which is a pixel of a large image.
vec2 exact_cos_sin(float angle) {
    float x = 0.25 * angle, a = x * x;
    vec2 v = vec2(1.0 + a * (-1.0 / 2.0 + a * (1.0 / 24.0 + a * (-1.0 / 720.0 + a / 40320.0))),
                  x * (1.0 + a * (-1.0 / 6.0 + a * (1.0 / 120.0 + a * (-1.0 / 5040.0 + a / 362880.0)))));
    for (int i = 0; i < 2; i++) v = vec2(v.x * v.x - v.y * v.y, 2.0 * v.x * v.y);
    return v;
}

float exact_atan(float y, float x) {
    if (x == 0.0 && y == 0.0) return 0.0;
    float angle = atan(y, x);
    vec2 v = exact_cos_sin(angle);
    return angle + (v.x * y - v.y * x) / (v.x * x + v.y * y);
}

float angle_from_axis(vec3 direction) {
    return exact_atan(length(direction.xy), direction.z);
}

// The image point of a unit direction in view space.
vec2 lens_project(gpu_lens lens, vec3 direction) {
    if (lens.model == LENS_PANORAMA)
        return vec2(exact_atan(direction.x, direction.z), exact_atan(direction.y, length(direction.xz)));
    if (lens.model == LENS_FISHEYE)
        return unit_or(vec3(direction.xy, 0), vec3(1, 0, 0)).xy * lens_radius(lens, angle_from_axis(direction));
    mat2 jacobian;
    return distort(lens, direction.xy / max(direction.z, 1e-4), jacobian);
}

// The unit direction that lands on an image point, or zero if none does.
vec3 lens_unproject(gpu_lens lens, vec2 point) {
    if (lens.model == LENS_PANORAMA) {
        vec2 around = exact_cos_sin(point.x), down = exact_cos_sin(point.y);
        return normalize(vec3(around.y * down.x, down.y, around.x * down.x));
    }
    // The radius rises up to max_angle, so bisection cannot end on a branch that has folded back.
    float radius = length(point), angle = 0.0, step = lens.max_angle;
    for (int i = lens.model == LENS_FISHEYE ? 24 : 10; i > 0; i--) {
        step *= 0.5;
        if (lens_radius(lens, angle + step) <= radius) angle += step;
    }
    vec2 outward = radius > 0.0 ? point / radius : vec2(0);
    if (lens.model == LENS_FISHEYE) {
        vec2 v = exact_cos_sin(angle);
        return radius <= lens_radius(lens, lens.max_angle) ? normalize(vec3(outward * v.y, v.x)) : vec3(0);
    }
    vec2 p = outward * tan(angle), error;
    for (int i = 0; i < 6; i++) {
        mat2 jacobian;
        error = distort(lens, p, jacobian) - point;
        p -= inverse(jacobian) * error;
        if (dot(error, error) < 1e-12 * square(radius)) break;
    }
    bool has_converged = length(error) < 1e-4 * (1.0 + radius) && length(p) <= tan(lens.max_angle);
    return has_converged && is_finite(p.xyxy) ? normalize(vec3(p, 1)) : vec3(0);
}

#endif
