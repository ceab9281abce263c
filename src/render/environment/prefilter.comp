#version 460
// Convolves the cube with a GGX lobe. Each sample reads a mip as wide as the solid angle that it stands for
// (Colbert and Krivanek 2007), so few are needed.
#include "render/environment/args.h"
#include "render/environment/cube.glsl"
#include "render/material/microfacet.glsl"

KERNEL_ARGS(gpu_bake_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

void main() {
    const vec3 UP = vec3(0, 0, 1);
    uvec3 texel = gl_GlobalInvocationID;
    mat3 frame = basis_around(cube_direction(texel.z, (vec2(texel.xy) + 0.5) / float(args.target_side)));
    float texel_angle = 4.0 * PI / (6.0 * square(float(args.source_side)));
    vec2 alpha = vec2(alpha_of(args.roughness));
    vec4 sum = vec4(0);
    for (uint i = 0u; i < args.sample_count; i++) {
        vec3 h = ggx_sample_normal(UP, alpha, hammersley(i, args.sample_count)), l = reflect(-UP, h);
        if (l.z <= 0.0) continue;
        float density = ggx_reflection_pdf(UP, h, alpha);
        float level = 0.5 * log2(1.0 / (density * float(args.sample_count) * texel_angle));
        sum += l.z * vec4(textureLod(tuff_sampler_cube(args.source_cube, args.environment.linear_sampler), frame * l,
                                     max(level, 0.0))
                              .rgb,
                          1);
    }
    imageStore(tuff_image_2d_array(args.target_image), ivec3(texel), sum / sum.w);
}
