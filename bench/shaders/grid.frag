#version 460
#if defined(SDL_SET)
layout(set = 2, binding = 0) uniform sampler2D bound;
#elif defined(PLAIN)
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(set = 0, binding = 0) uniform texture2D textures[256];
#define bound textures[nonuniformEXT(data.x)]
#else
#include <tuff.glsl>
#define bound tuff_texture_2d(data.x)
#endif
layout(location = 0) flat in uvec3 data;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(texelFetch(bound, ivec2(0), 0).r, vec2(data.yz) / 255, 1);
}
