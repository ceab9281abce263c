#include "render/outputs/aovs.h"

#include <assert.h>

#include "aovs.comp.h"
#include "aovs_cpu.comp.h"
#include "base/sizes.h"

static_assert(AOV_COUNT == TUFF_AOV_COUNT && AOV_FLOW == TUFF_AOV_FLOW, "the same AOVs");
static_assert(AOV_COUNT == 15, "FOR_EACH_AOV names each");
static_assert(AOV_VARIANT_SHIFT + AOV_COUNT <= 32, "the VARIANT has a bit for each");

static const kernel aovs_kernel = SCALARIZED_KERNEL("AOVs", aovs);

uint32_t aovs_wanted(const tuff_request *request) {
    uint32_t wanted = 0;
    for (uint32_t i = 0; i < TUFF_AOV_COUNT; i++) wanted |= (uint32_t)request->aovs[i] << i;
    return wanted;
}

gpu_aov_targets aovs_describe_targets(const frame *f, const output_places *places, const view_round *round) {
    gpu_aov_targets targets = {.previous_views = f->views.previous,
                               .previous_instances = f->placed.previous_instances,
                               .previous_view_count = f->views.previous_count,
                               .previous_instance_count = f->placed.previous_instance_count};
    for (tuff_aov i = 0; i < TUFF_AOV_COUNT; i++) {
        targets.channel_counts |= tuff_aov_describe(i)->channels << 2 * i;
        if (f->request->aovs[i]) targets.pixels[i] = output_of_view(&places->aovs[i], round->first_view);
    }
    return targets;
}

void aovs_record(const frame *f, const batch *b, tuff_address visibility, bool wipes, const output_places *places) {
    gpu_aov_args args = {b->gpu, visibility, aovs_describe_targets(f, places, b->round), .wipes = wipes};
    uint32_t features = frame_shading_features(f, FEATURE_MAPS) & ~FEATURE_LIGHTS;
    uint32_t variant = features | aovs_wanted(f->request) << AOV_VARIANT_SHIFT;
    const uvec3 rows = {(uint32_t)tuff_divide_up(b->gpu.size[0], WIDE_GROUP),
                        (uint32_t)tuff_divide_up(b->gpu.size[1], GROUP_SIDE), b->gpu.slice_count};
    record_dispatch(f->rec, &aovs_kernel, variant, RECORD_ARGS(f->rec, args), rows);
}
