// Reads an image through its chain of smaller copies.
#ifndef TUFF_RENDER_BLUR_GLSL
#define TUFF_RENDER_BLUR_GLSL

#include "render/shared/math.glsl"

// Bilinear if `sharp`; otherwise a spline, which does not show the texels when they are magnified.
vec4 read_filtered(ReadVec4s image, uvec2 size, uint slice, vec2 position, bool sharp) {
    ivec2 middle = ivec2(floor(position));
    vec2 offset = position - vec2(middle) - 0.5;
    vec3 weights_x = sharp ? max(1.0 - abs(offset.x - vec3(-1, 0, 1)), 0.0) : spline_weights(offset.x);
    vec3 weights_y = sharp ? max(1.0 - abs(offset.y - vec3(-1, 0, 1)), 0.0) : spline_weights(offset.y);
    vec4 sum = vec4(0);
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            uvec2 texel = uvec2(clamp(middle + ivec2(x, y) - 1, ivec2(0), ivec2(size) - 1));
            sum += weights_x[x] * weights_y[y] * image.at[pixel_index(size, slice, texel)];
        }
    }
    return sum;
}

// `size` and `position` are those of level 0.
vec4 read_blur_level(ReadVec4s image, uint level, uvec2 size, uint slice, vec2 position) {
    return read_filtered(image, ((size - 1u) >> level) + 1u, slice, position / float(1u << level), level == 0u);
}

#endif
