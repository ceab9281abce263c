// Small helpers that no pass owns.
#ifndef TUFF_RENDER_MATH_GLSL
#define TUFF_RENDER_MATH_GLSL

#include "render/shared/batch.h"

#define is_null(pointer) (uint64_t(pointer) == 0ul)
#define has_feature(bits) ((VARIANT & (bits)) != 0u)

// Loops over 0..count with the threads of a row of groups.
#define FOR_EACH_THREAD(index, count)                                                                                  \
    for (uint index = gl_GlobalInvocationID.x; index < (count); index += gl_NumWorkGroups.x * GROUP_SIZE)

// A binary search: moves `low` to the last of `count` places where `is_not_past` holds, a test of the place `probe`.
#define FIND_LAST(low, count, probe, is_not_past)                                                                      \
    for (uint left = (count); left > 1u; left -= left / 2u) {                                                          \
        uint probe = low + left / 2u;                                                                                  \
        if (is_not_past) low = probe;                                                                                  \
    }

// Lavapipe runs a loop's body once more after its test has failed, and a short branch even when no thread takes it.
// Loads whose address all threads share are not masked there. So loops over such loads test at their end.

float square(float x) {
    return x * x;
}
float saturate(float x) {
    return clamp(x, 0.0, 1.0);
}
float largest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}
float smallest(vec3 v) {
    return min(v.x, min(v.y, v.z));
}
float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}
uint divide_up(uint value, uint divisor) {
    return (value + divisor - 1u) / divisor;
}

vec3 difference(gpu_far_point a, gpu_far_point b) {
    precise vec3 result = (a.high - b.high) + (a.low - b.low);
    return result;
}

// By the bits, since a driver may assume that no float is infinite or NaN.
bool is_finite(vec4 v) {
    return !any(equal(floatBitsToUint(v) & 0x7f800000u, uvec4(0x7f800000u)));
}
bool is_finite(vec3 v) {
    return is_finite(v.xyzz);
}

// Works at any scale, where squaring would underflow or overflow.
vec3 unit_or(vec3 v, vec3 fallback) {
    float size = largest(abs(v));
    return size > 1e-37 && size < FARTHEST ? normalize(v * (1.0 / size)) : fallback;
}

// The same, but quicker, for a sum of unit vectors.
vec3 normalize_or(vec3 v, vec3 fallback) {
    float squared = dot(v, v);
    return squared > 1e-30 ? v * inversesqrt(squared) : fallback;
}

float safe_length(vec3 v) {
    return dot(v, unit_or(v, vec3(0)));
}

// Columns: two tangents, then the unit vector n (Duff et al. 2017).
mat3 basis_around(vec3 n) {
    float side = n.z >= 0.0 ? 1.0 : -1.0, a = -1.0 / (side + n.z), b = n.x * n.y * a;
    return mat3(vec3(1.0 + side * n.x * n.x * a, side * b, -side * n.x), vec3(b, side + n.y * n.y * a, -n.y), n);
}

vec2 unit_circle(float turns) {
    return vec2(cos(2.0 * PI * turns), sin(2.0 * PI * turns));
}

vec2 hammersley(uint i, uint count) {
    return vec2((float(i) + 0.5) / float(count), float(bitfieldReverse(i) >> 8) / 16777216.0);
}

// The weights of three taps in a row, for a point `offset` from the middle one: a quadratic B-spline.
vec3 spline_weights(float offset) {
    return vec3(0.5 * square(0.5 - offset), 0.75 - square(offset), 0.5 * square(0.5 + offset));
}

// Division is not exact on a GPU, and a covered pixel's alpha must be.
vec4 mean_of(vec4 sum, float count) {
    return count == 1.0 ? sum : vec4(sum.rgb / count, sum.a == count ? 1.0 : sum.a / count);
}

uint pixel_index(uvec2 size, uint slice, uvec2 pixel) {
    return (slice * size.y + pixel.y) * size.x + pixel.x;
}

// Says that a view is not empty. Looking first keeps the word in the caches.
void report_shown(gpu_batch batch, uint view) {
    Words words = Words(batch.report);
    if (words.at[REPORT_WORDS + view] == 0u) words.at[REPORT_WORDS + view] = 1u;
}

// Nearer depths have greater keys, and no depth has key zero.
uint depth_key(float depth) {
    return ~(floatBitsToUint(depth) & 0x7fffffffu);
}
float key_depth(uint key) {
    return key == 0u ? FARTHEST : uintBitsToFloat(~key);
}

// The same as pack64, on which lavapipe's compiler crashes if subgroups have more than 8 threads.
uint64_t join_words(uvec2 words) {
    return uint64_t(words.y) << 32 | uint64_t(words.x);
}

#endif
