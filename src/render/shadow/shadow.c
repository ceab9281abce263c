#include "render/shadow/shadow.h"

#include <stdlib.h>

#include "base/sizes.h"
#include "render/raster/raster.h"
#include "render/renderer.h"

void shadow_cache_free(shadow_cache *cache) {
    free(cache->directional.plan.slices.items);
    free(cache->local.plan.slices.items);
    free(cache->trial.slices.items);
}

static bool plans_are_equal(const shadow_plan *a, const shadow_plan *b) {
    return a->size == b->size && a->cascades == b->cascades && a->slices.count == b->slices.count &&
           slices_are_equal(a->slices.items, b->slices.items, a->slices.count);
}

// Makes `drawn` hold the maps of the cache's trial plan.
static gpu_shadow_maps record_maps(frame *f, drawn_shadows *drawn, scratch_use use) {
    shadow_plan *plan = &drawn->plan, *trial = &f->renderer->shadows.trial, old = *plan;
    bool is_current = plans_are_equal(plan, trial) && drawn->shape_revision == f->renderer->shape_revision &&
                      drawn->rasteriser == f->rasteriser && drawn->was_culled == !f->request.no_culling;
    *drawn = (drawn_shadows){*trial, f->renderer->shape_revision, f->rasteriser, !f->request.no_culling};
    *trial = old;
    uint32_t count = (uint32_t)plan->slices.count, step = raster_max_slices(f);
    if (count == 0) return (gpu_shadow_maps){0};

    uint64_t map_size = (uint64_t)plan->size * plan->size * sizeof(uint32_t);
    tuff_address keys = recorder_scratch(f->rec, use, count * map_size);
    for (uint32_t first = 0; first < count && !is_current; first += step) {
        batch b =
            batch_of(f, plan->slices.items + first, TUFF_MIN(step, count - first), (uvec2){plan->size, plan->size});
        raster_shadows(f, &b, keys + first * map_size);
    }
    return (gpu_shadow_maps){tuff_cmd_args(f->rec->cmd, plan->slices.items, count * sizeof(gpu_slice)), keys,
                             plan->size, plan->cascades};
}

uint32_t shadows_record(frame *f, uint32_t first, uint32_t count, gpu_lighting *lighting) {
    if (f->request.no_shadows || f->scene->lights.count == 0) return count;
    shadow_cache *cache = &f->renderer->shadows;
    const view *views = &f->views[first];
    if (!recorder_check_made(f->rec, shadow_plan_local(f, views, &cache->trial))) return count;
    lighting->local_shadows = record_maps(f, &cache->local, SCRATCH_LOCAL_SHADOWS);
    if (!recorder_check_made(f->rec, shadow_plan_directional(f, views, &cache->trial))) return count;
    lighting->directional_shadows = record_maps(f, &cache->directional, SCRATCH_DIRECTIONAL_SHADOWS);

    uint32_t sharing = 1;
    while (sharing < count && views[sharing].world.id == views[0].world.id &&
           shadow_plan_directional(f, &views[sharing], &cache->trial) &&
           plans_are_equal(&cache->trial, &cache->directional.plan))
        sharing++;
    return sharing;
}
