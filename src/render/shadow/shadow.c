#include "render/shadow/shadow.h"

#include "aim_shadows.comp.h"
#include "base/sizes.h"
#include "clear_shadows.comp.h"

static const kernel aim_kernel = KERNEL("aim shadow maps", aim_shadows);
static const kernel clear_kernel = KERNEL("clear shadow maps", clear_shadows);

// Each thread of the clearing kernel takes about this many texels. Most cascades are unused, and even idle groups take
// time.
enum { CLEARED_TEXELS = 512 };

static gpu_batch batch_of(const frame *f, const view_round *round, tuff_address slices, uint32_t count) {
    return (gpu_batch){.scene = f->placed.tables,
                       .views = f->views.current,
                       .slices = slices,
                       .report = f->report,
                       .size = {round->largest_map, round->largest_map},
                       .slice_count = count,
                       .samples = 1,
                       .footprint = 1};
}

// True if `kept` was another.
static bool replace_key(shadow_key *kept, const shadow_key *key) {
    bool differs = memcmp(kept, key, sizeof *key) != 0;
    *kept = *key;
    return differs;
}

shadow_work shadows_aim(const frame *f, shadow_pass *pass, const view_round *round) {
    if (round->run_maps == 0 || round->meshlets == 0) return (shadow_work){0};
    const view_plan *plan = f->views.plan;
    uint32_t run_slices = round->run_count * round->run_maps, count = run_slices + round->view_count * round->view_maps;
    uint64_t texels = (uint64_t)round->run_count * round->run_texels + (uint64_t)round->view_count * round->view_texels;
    gpu_shadow_maps maps = {scratch_reserve(f->rec, &pass->slices, "shadow slices", count * sizeof(gpu_slice)),
                            scratch_reserve(f->rec, &pass->keys, "shadow maps", texels * sizeof(uint32_t)),
                            plan->table.gpu,
                            round->first_view,
                            round->first_run,
                            round->run_count,
                            round->run_maps,
                            .view_maps = round->view_maps};

    // One world's maps serve any views of it that have the same size.
    const gpu_view_world *first = &plan->views.items[round->first_view];
    bool is_one_world = round->run_count == 1;
    shadow_key key = {{pass->slices.memory.id, pass->keys.memory.id},
                      f->placed.versions.shapes,
                      f->placed.versions.lights,
                      is_one_world ? 0 : plan->version,
                      is_one_world ? first->row : round->first_run,
                      round->run_count,
                      {first->sun_size, first->face_size},
                      f->rasteriser,
                      !f->request->no_culling};
    bool aims_runs = replace_key(&pass->run_key, &key);
    key.views_version = f->views.version;
    key.first = round->first_view;
    bool aims_views = replace_key(&pass->view_key, &key) && round->view_maps > 0;
    if (!aims_runs && !aims_views) return (shadow_work){maps, count, count};

    gpu_shadow_args args = {batch_of(f, round, maps.slices, count),
                            maps,
                            f->placed.sources,
                            f->placed.worlds,
                            round->view_count,
                            round->run_texels,
                            round->view_texels,
                            aims_runs,
                            .threads_each = TUFF_MAX(round->most_lights, round->run_maps)};
    record_groups(f->rec, &aim_kernel, 0, RECORD_ARGS(f->rec, args), round->view_count);
    return (shadow_work){maps, aims_runs ? 0 : run_slices, count};
}

batch shadows_next_batch(const frame *f, shadow_work *work, const view_round *round) {
    uint32_t count = TUFF_MIN(work->count - work->first_stale, view_round_max_slices(round));
    uint64_t texels = (uint64_t)round->largest_map * round->largest_map;
    recorder_expect(f->rec, count * (texels / 16 + 8 * (uint64_t)round->most_meshlets));
    batch b = {batch_of(f, round, work->maps.slices + work->first_stale * sizeof(gpu_slice), count), .round = round};
    work->first_stale += count;
    gpu_shadow_args args = {b.gpu, .maps = work->maps};
    record_compute_pipeline(f->rec, &clear_kernel, 0);
    record_launch(f->rec, RECORD_ARGS(f->rec, args), (uvec3){row_groups(texels / CLEARED_TEXELS), count, 1});
    return b;
}

void shadows_forget(shadow_pass *pass) {
    pass->run_key = pass->view_key = (shadow_key){0};
}
