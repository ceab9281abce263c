#include "render/occlusion/occlusion.h"

#include "horizons.comp.h"
#include "smooth.comp.h"

static const kernel horizons_kernel = {"ambient occlusion", TUFF_SHADER(horizons_comp_spv)};
static const kernel smooth_kernel = {"smooth ambient occlusion", TUFF_SHADER(smooth_comp_spv)};

bool occlusion_is_wanted(const frame *f) {
    const gpu_environment *env = &f->environment;
    return !f->request.no_ambient_occlusion && (f->scene->meshes.shapes & SHAPES_WITH_AREA) &&
           (env->pixels || env->color[0] + env->color[1] + env->color[2] > 0);
}

tuff_address occlusion_record(frame *f, const batch *b, tuff_address visibility) {
    uint64_t size = b->view_count * batch_pixels(b) * sizeof(vec2);
    gpu_occlusion_args args = {.batch = b->gpu,
                               .visibility = visibility,
                               .noisy = recorder_scratch(f->rec, SCRATCH_NOISY_OCCLUSION, size),
                               .smoothed = recorder_scratch(f->rec, SCRATCH_OCCLUSION, size)};
    tuff_address on_gpu = RECORD_ARGS(f->rec, args);
    record_pixels(f->rec, &horizons_kernel, 0, on_gpu, b->gpu.size, b->view_count);
    record_pixels(f->rec, &smooth_kernel, 0, on_gpu, b->gpu.size, b->view_count);
    return args.smoothed;
}
