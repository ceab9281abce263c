#version 460
#include <tuff.glsl>
layout(local_size_x = 1) in;

TUFF_POINTER(Vectors, vec4);
struct SampleArgs {
    Vectors result;
    uint way, texture, sampler_index;
    float lod;
    vec4 at;
};
TUFF_ARGS(SampleArgs);

// The cases follow sample_way in kit.h.
vec4 look(uint t, uint s, vec4 at, float lod) {
    ivec3 texel = ivec3(at.xyz);
    switch (args.way) {
    case 0: return textureLod(tuff_sampler_2d(t, s), at.xy, lod);
    case 1: return textureLod(tuff_sampler_2d_array(t, s), at.xyz, lod);
    case 2: return textureLod(tuff_sampler_cube(t, s), at.xyz, lod);
    case 3: return textureLod(tuff_sampler_cube_array(t, s), at, lod);
    case 4: return textureLod(tuff_sampler_1d(t, s), at.x, lod);
    case 5: return textureLod(tuff_sampler_1d_array(t, s), at.xz, lod);
    case 6: return textureLod(tuff_sampler_3d(t, s), at.xyz, lod);
    case 7: return vec4(textureLod(tuff_shadow_2d(t, s), at.xyz, lod));
    case 8: return texelFetch(tuff_texture_2d_ms(t), texel.xy, texel.z);
    case 9: return vec4(texelFetch(tuff_utexture_2d(t), texel.xy, 0));
    case 10: return textureGrad(tuff_sampler_2d(t, s), at.xy, vec2(at.z, 0), vec2(0, at.w));
    case 11: return imageLoad(tuff_image_2d(t), texel.xy);
    case 12: imageStore(tuff_image_2d(t), texel.xy, vec4(lod)); break;
    case 13: imageStore(tuff_image_2d_array(t), texel, vec4(lod)); break;
    case 14: imageStore(tuff_uimage_2d_array(t), texel, uvec4(lod)); break;
    case 15: return vec4(imageAtomicAdd(tuff_atomic_image_2d(t), texel.xy, uint(lod)));
    }
    return vec4(0);
}

void main() {
    args.result.at[0] = look(args.texture, args.sampler_index, args.at, args.lod);
}
