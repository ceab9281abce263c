#version 460
#include "cube.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) in float light;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(light * texture(tuff_sampler_2d(args.image, args.filtering), uv).rgb, 1);
}
