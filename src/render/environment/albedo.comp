#version 460
// Integrates the table that tabled_albedo() reads.
#include "render/environment/args.h"
#include "render/material/microfacet.glsl"

KERNEL_ARGS(gpu_bake_args);
layout(local_size_x = GROUP_SIDE, local_size_y = TALL_GROUP) in;

void main() {
    vec2 at = vec2(gl_GlobalInvocationID.xy) / float(ALBEDO_TABLE_SIZE - 1u);
    float cos_view = max(square(at.x), 1e-3), sheen_alpha = sheen_alpha_of(at.y);
    vec3 v = vec3(sqrt(1.0 - square(cos_view)), 0, cos_view), sum = vec3(0);
    vec2 alpha = vec2(alpha_of(at.y));
    for (uint i = 0u; i < args.sample_count; i++) {
        // The lobes are symmetric about the view's plane, so half a turn does.
        vec2 random = hammersley(i, args.sample_count);
        random.y = 0.5 * (random.y + 0.5 / float(args.sample_count));
        vec3 h = ggx_sample_normal(v, alpha, random), l = reflect(-v, h);
        if (l.z > 0.0) {
            float weight = 2.0 * (v.z + ggx_stretch(v, alpha)) * ggx_visibility(v, l, alpha) * l.z;
            float grazing = schlick_weight(dot(v, h));
            sum.xy += weight * vec2(1.0 - grazing, grazing);
        }

        float sin_h = pow(random.x, sheen_alpha / (2.0 * sheen_alpha + 1.0));
        h = vec3(unit_circle(random.y) * sin_h, sqrt(max(1.0 - square(sin_h), 1e-8)));
        l = reflect(-v, h);
        if (l.z > 0.0) sum.z += sheen_visibility(v.z, l.z) * l.z * 4.0 * dot(v, h) / h.z;
    }
    imageStore(tuff_image_2d(args.target_image), ivec2(gl_GlobalInvocationID.xy),
               vec4(sum / float(args.sample_count), 1));
}
