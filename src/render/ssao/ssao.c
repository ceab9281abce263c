#include "render/ssao/ssao.h"

#include "base/sizes.h"
#include "horizons.comp.h"
#include "render/ssao/args.h"
#include "smooth.comp.h"

static const kernel horizons_kernel = KERNEL("SSAO", horizons);
static const kernel smooth_kernel = KERNEL("smooth SSAO", smooth);

// In a smaller image the second filter is wider than most contact shadows, and the noise that it would remove is faint.
enum { MIN_SIDE_FOR_SECOND_FILTER = 160 };

static gpu_ssao_args describe(const frame *f, ssao_pass *pass, const batch *b, gpu_tile_list listed) {
    uint64_t size = b->round->view_count * batch_pixels(b) * sizeof(vec2);
    return (gpu_ssao_args){b->gpu, listed, .noisy = scratch_reserve(f->rec, &pass->noisy, "noisy SSAO", size),
                           scratch_reserve(f->rec, &pass->smoothed, "SSAO", size)};
}

static void record_kernel(recorder *rec, const kernel *code, uint32_t variant, const batch *b,
                          const gpu_ssao_args *args) {
    record_join(rec);
    record_overlap(rec);
    if (args->listed.counters)
        record_indirect(rec, code, variant, RECORD_ARGS(rec, *args), args->listed.counters);
    else
        record_pixels(rec, code, variant, RECORD_ARGS(rec, *args), b->gpu.size, b->round->view_count);
}

void ssao_begin(const frame *f, ssao_pass *pass, const batch *b, gpu_tile_list listed, tuff_address visibility) {
    gpu_ssao_args args = describe(f, pass, b, listed);
    args.visibility = visibility;
    record_kernel(f->rec, &horizons_kernel, frame_features(f) & FEATURE_LENSES, b, &args);
}

tuff_address ssao_finish(const frame *f, ssao_pass *pass, const batch *b, gpu_tile_list listed) {
    gpu_ssao_args args = describe(f, pass, b, listed);
    record_kernel(f->rec, &smooth_kernel, 0, b, &args);
    if (TUFF_MAX(b->gpu.size[0], b->gpu.size[1]) < MIN_SIDE_FOR_SECOND_FILTER) return args.smoothed;
    gpu_ssao_args again = {b->gpu, listed, .noisy = args.smoothed, args.noisy};
    record_kernel(f->rec, &smooth_kernel, 1, b, &again);
    return again.smoothed;
}
