#include "render/ssao/ssao.h"

#include "base/sizes.h"
#include "horizons.comp.h"
#include "render/ssao/args.h"
#include "smooth.comp.h"

static const kernel horizons_kernel = KERNEL("SSAO", horizons);
static const kernel smooth_kernel = KERNEL("smooth SSAO", smooth);

// In a smaller image the second filter is wider than most contact shadows, and the noise that it would remove is faint.
enum { MIN_SIDE_FOR_SECOND_FILTER = 160 };

static gpu_ssao_args describe(const frame *f, ssao_pass *pass, const batch *b, tuff_address visibility) {
    uint64_t size = b->round->view_count * batch_pixels(b) * sizeof(vec2);
    return (gpu_ssao_args){b->gpu, visibility, scratch_reserve(f->rec, &pass->noisy, "noisy SSAO", size),
                           scratch_reserve(f->rec, &pass->smoothed, "SSAO", size)};
}

void ssao_begin(const frame *f, ssao_pass *pass, const batch *b, tuff_address visibility) {
    gpu_ssao_args args = describe(f, pass, b, visibility);
    record_overlap(f->rec);
    record_pixels(f->rec, &horizons_kernel, frame_features(f) & FEATURE_LENSES, RECORD_ARGS(f->rec, args), b->gpu.size,
                  b->round->view_count);
}

tuff_address ssao_finish(const frame *f, ssao_pass *pass, const batch *b) {
    gpu_ssao_args args = describe(f, pass, b, 0);
    uint32_t filter_count = TUFF_MAX(b->gpu.size[0], b->gpu.size[1]) < MIN_SIDE_FOR_SECOND_FILTER ? 1 : 2;
    for (uint32_t filter = 0; filter < filter_count; filter++) {
        record_join(f->rec);
        record_overlap(f->rec);
        record_pixels(f->rec, &smooth_kernel, filter, RECORD_ARGS(f->rec, args), b->gpu.size, b->round->view_count);
        args = (gpu_ssao_args){b->gpu, .noisy = args.smoothed, args.noisy};
    }
    return args.noisy;
}
