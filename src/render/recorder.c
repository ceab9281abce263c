#include "render/recorder.h"

#include <stdlib.h>

#include "base/sizes.h"
#include "clear.comp.h"
#include "render/shared/passes.h"

static const kernel clear_kernel = {"clear", TUFF_SHADER(clear_comp_spv)};

static const char *const scratch_names[SCRATCH_COUNT] = {
    [SCRATCH_WORK_DONE] = "counts of work",
    [SCRATCH_INSTANCES] = "placed instances",
    [SCRATCH_COUNTERS] = "queue counters",
    [SCRATCH_ITEMS] = "draws in view",
    [SCRATCH_JOBS] = "meshlets in view",
    [SCRATCH_COARSE_JOBS] = "coarse meshlets",
    [SCRATCH_LARGE_TRIANGLES] = "large triangles",
    [SCRATCH_SPLITS] = "occluder depths",
    [SCRATCH_MESH_GROUPS] = "mesh draw counts",
    [SCRATCH_VISIBILITY] = "visibility buffer",
    [SCRATCH_NOISY_OCCLUSION] = "noisy ambient occlusion",
    [SCRATCH_OCCLUSION] = "ambient occlusion",
    [SCRATCH_LIGHT_TILES] = "light tiles",
    [SCRATCH_COLORS] = "sample colours",
    [SCRATCH_LAYERS] = "transparent layers",
    [SCRATCH_BLUR] = "blurred colours",
    [SCRATCH_BLENDED] = "blended colours",
    [SCRATCH_SUMS] = "sample sums",
    [SCRATCH_BLOOMED] = "colours with bloom",
    [SCRATCH_DIRECTIONAL_SHADOWS] = "directional shadow maps",
    [SCRATCH_LOCAL_SHADOWS] = "point and spot shadow maps",
    [SCRATCH_HISTORY] = "temporal history",
    [SCRATCH_OLD_INSTANCES] = "the last frame's instances",
    [SCRATCH_WAVES] = "sizes of waves",
    [SCRATCH_RAYS] = "rays",
    [SCRATCH_LAMP_RAYS] = "rays to lamps",
    [SCRATCH_AREA_RAYS] = "rays to area lights",
    [SCRATCH_HITS] = "hits",
    [SCRATCH_SAMPLE_PLANES] = "samples and their guides",
    [SCRATCH_PIXEL_PLANES] = "pixels and their guides",
    [SCRATCH_FILTERED] = "denoised light",
};

void recorder_free(recorder *rec) {
    for (size_t i = 0; i < rec->pipelines.count; i++)
        tuff_pipeline_destroy(rec->device, rec->pipelines.items[i].pipeline);
    free(rec->pipelines.items);
    recorder_trim(rec);
}

void recorder_trim(recorder *rec) {
    for (size_t i = 0; i < SCRATCH_COUNT; i++) {
        tuff_free(rec->device, rec->scratch[i]);
        rec->scratch[i] = (tuff_memory){0};
    }
}

void recorder_begin(recorder *rec) {
    rec->may_rehearse = rec->is_rehearsal = false;
    rec->cmd = tuff_cmd_begin(rec->device, TUFF_QUEUE_GRAPHICS);
    rec->status = rec->cmd ? TUFF_OK : tuff_last_status();
}

tuff_status recorder_submit(recorder *rec, tuff_ticket *ticket) {
    if (rec->status != TUFF_OK) return rec->status;
    tuff_ticket submitted = tuff_submit(rec->cmd);
    rec->cmd = NULL;
    if (ticket) *ticket = submitted;
    return submitted.status;
}

void recorder_flush(recorder *rec) {
    if (!rec->cmd) return;
    tuff_ticket before = rec->flushed;
    rec->status = recorder_submit(rec, &rec->flushed);
    if (rec->status != TUFF_OK) rec->flushed = before;
    if (rec->status == TUFF_OK) rec->status = tuff_wait(rec->device, before, TUFF_FOREVER);
    if (rec->status == TUFF_OK) recorder_begin(rec);
}

bool recorder_check(recorder *rec, tuff_status status) {
    if (status != TUFF_OK && rec->status == TUFF_OK) {
        tuff_cmd_discard(rec->cmd);
        rec->cmd = NULL;
        rec->status = status;
    }
    return rec->status == TUFF_OK;
}

bool recorder_check_made(recorder *rec, uint64_t id) {
    return recorder_check(rec, id ? TUFF_OK : tuff_last_status());
}

tuff_status memory_reserve(tuff_device *device, tuff_memory *memory, const char *name, uint64_t size,
                           tuff_memory_kind kind) {
    if (memory->size >= size) return TUFF_OK;
    tuff_free(device, *memory);
    *memory = tuff_memory_create(device, &(tuff_memory_desc){.name = name, .size = size, .kind = kind});
    return memory->id ? TUFF_OK : tuff_last_status();
}

tuff_address recorder_scratch(recorder *rec, scratch_use use, uint64_t size) {
    tuff_memory *memory = &rec->scratch[use];
    size = tuff_align_up(size, sizeof(vec4));
    if (rec->status == TUFF_OK)
        recorder_check(rec, memory_reserve(rec->device, memory, scratch_names[use], size, TUFF_MEMORY_GPU));
    return memory->gpu;
}

// True if the pipeline is now set, or if nothing is being recorded any more.
static bool set_cached_pipeline(recorder *rec, const void *source, uint64_t variant) {
    for (size_t i = 0; i < rec->pipelines.count; i++) {
        const cached_pipeline *cached = &rec->pipelines.items[i];
        if (cached->source != source || cached->variant != variant) continue;
        tuff_cmd_set_pipeline(rec->cmd, cached->pipeline);
        return true;
    }
    return !recorder_check_made(rec, TUFF_ARRAY_RESERVE(&rec->pipelines, rec->pipelines.count + 1));
}

static void set_new_pipeline(recorder *rec, const void *source, uint64_t variant, tuff_pipeline pipeline) {
    if (!recorder_check_made(rec, pipeline.id)) return;
    rec->pipelines.items[rec->pipelines.count++] = (cached_pipeline){source, variant, pipeline};
    if (rec->may_rehearse && tuff_pipeline_wait(rec->device, pipeline, 0) == TUFF_TIMEOUT) {
        tuff_cmd_discard(rec->cmd);
        rec->cmd = NULL;
        rec->is_rehearsal = true;
    }
    tuff_cmd_set_pipeline(rec->cmd, pipeline);
}

void record_graphics_pipeline(recorder *rec, const void *source, uint64_t variant, tuff_graphics_desc desc) {
    if (set_cached_pipeline(rec, source, variant)) return;
    uint32_t constant = (uint32_t)variant;
    desc.build_whole = true; // a pipeline swapped in later might round differently
    desc.constants = &constant;
    desc.constant_count = 1;
    set_new_pipeline(rec, source, variant, tuff_graphics_pipeline_create(rec->device, &desc));
}

void record_compute_pipeline(recorder *rec, const kernel *code, uint32_t variant) {
    if (set_cached_pipeline(rec, code, variant)) return;
    tuff_compute_desc desc = {.name = code->name, .shader = code->shader, .constants = &variant, .constant_count = 1};
    set_new_pipeline(rec, code, variant, tuff_compute_pipeline_create(rec->device, &desc));
}

void record_ray_pipeline(recorder *rec, const tuff_ray_desc *desc) {
    if (!set_cached_pipeline(rec, desc, 0)) set_new_pipeline(rec, desc, 0, tuff_ray_pipeline_create(rec->device, desc));
}

void record_barrier(recorder *rec) {
    tuff_cmd_barrier(rec->cmd, TUFF_STAGE_COMPUTE | TUFF_STAGE_TRANSFER,
                     TUFF_STAGE_COMPUTE | TUFF_STAGE_TRANSFER | TUFF_STAGE_INDIRECT);
}

void record_clear(recorder *rec, tuff_address target, uint64_t size) {
    gpu_clear_args args = {target, .count = (uint32_t)tuff_divide_up(size, sizeof(vec4))};
    record_compute_pipeline(rec, &clear_kernel, 0);
    tuff_cmd_dispatch(rec->cmd, RECORD_ARGS(rec, args), row_groups(args.count), 1, 1);
}

void record_lap(recorder *rec, const char *name) {
    if (rec->timed) profile_lap(rec->timed, rec->cmd, name);
}

void record_dispatch(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, const uvec3 groups) {
    record_compute_pipeline(rec, code, variant);
    tuff_cmd_dispatch(rec->cmd, args, groups[0], groups[1], groups[2]);
    record_barrier(rec);
    record_lap(rec, code->name);
}

void record_groups(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, uint32_t groups) {
    record_dispatch(rec, code, variant, args, (uvec3){groups, 1, 1});
}

void record_indirect(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, tuff_address groups) {
    record_compute_pipeline(rec, code, variant);
    tuff_cmd_dispatch_indirect(rec->cmd, args, groups);
    record_barrier(rec);
    record_lap(rec, code->name);
}

uint32_t row_groups(uint64_t threads) {
    return (uint32_t)TUFF_MIN(tuff_divide_up(threads, GROUP_SIZE), MAX_GROUPS);
}

void record_row(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, uint64_t threads) {
    record_groups(rec, code, variant, args, row_groups(threads));
}

void record_pixels(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, const uvec2 size,
                   uint32_t slices) {
    record_dispatch(rec, code, variant, args,
                    (uvec3){(size[0] + GROUP_SIDE - 1) / GROUP_SIDE, (size[1] + GROUP_SIDE - 1) / GROUP_SIDE, slices});
}
