#include "render/recorder.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "clear.comp.h"

static const kernel clear_kernel = KERNEL("clear", clear);

// A fifth of a second on an integrated GPU, and a few milliseconds on a large one. A processor has no watchdog, but its
// user may want to cancel.
enum { GPU_SUBMISSION_WORK = 1 << 26, CPU_SUBMISSION_WORK = 1 << 24 };

void recorder_free(recorder *rec) {
    for (size_t i = 0; i < rec->pipelines.count; i++)
        tuff_pipeline_destroy(rec->device, rec->pipelines.items[i].pipeline);
    free(rec->pipelines.items);
    recorder_trim(rec);
}

void recorder_trim(recorder *rec) {
    while (rec->scratches) {
        scratch *space = rec->scratches;
        rec->scratches = space->next;
        tuff_free(rec->device, space->memory);
        *space = (scratch){0};
    }
}

void recorder_begin(recorder *rec) {
    rec->may_warm_up = rec->is_warm_up = false;
    rec->unsent_work = 0;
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
    if (rec->status == TUFF_OK) recorder_begin(rec);
    progress *p = &rec->progress;
    if (p->report && recorder_check(rec, p->sent > 0 ? tuff_wait(rec->device, before, TUFF_FOREVER) : TUFF_OK) &&
        !p->report(p->user, p->sent / p->total))
        recorder_check(rec, TUFF_FAIL(TUFF_CANCELLED, "the progress function cancelled the request"));
    p->sent = p->recorded;
}

void recorder_expect(recorder *rec, uint64_t work) {
    if (rec->unsent_work > 0 && rec->unsent_work + work > (rec->on_cpu ? CPU_SUBMISSION_WORK : GPU_SUBMISSION_WORK))
        recorder_flush(rec);
    rec->unsent_work += work;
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

tuff_address scratch_reserve(recorder *rec, scratch *space, const char *name, uint64_t size) {
    if (!space->is_listed) {
        *space = (scratch){.next = rec->scratches, .is_listed = true};
        rec->scratches = space;
    }
    size = tuff_align_up(TUFF_MAX(size, 1), sizeof(vec4));
    uint64_t old_id = space->memory.id;
    if (rec->status == TUFF_OK)
        recorder_check(rec, memory_reserve(rec->device, &space->memory, name, size, TUFF_MEMORY_GPU));
    if (space->memory.id != old_id) space->zeroed_size = 0;
    return space->memory.gpu;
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
    if (rec->may_warm_up && tuff_pipeline_wait(rec->device, pipeline, 0) == TUFF_TIMEOUT) {
        tuff_cmd_discard(rec->cmd);
        rec->cmd = NULL;
        rec->is_warm_up = true;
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
    bool reconverges = tuff_device_info(rec->device)->features & TUFF_FEATURE_MAXIMAL_RECONVERGENCE;
    // For language.h, team.glsl and queue.glsl.
    const uint32_t constants[] = {variant, reconverges, rec->on_cpu ? MAX_CPU_GROUPS : MAX_GROUPS};
    tuff_compute_desc desc = {.name = code->name,
                              .shader = rec->on_cpu && code->cpu_shader.size ? code->cpu_shader : code->shader,
                              .constants = constants,
                              .constant_count = TUFF_COUNT(constants),
                              .maximal_reconvergence = reconverges};
    set_new_pipeline(rec, code, variant, tuff_compute_pipeline_create(rec->device, &desc));
}

tuff_address record_args(recorder *rec, const void *args, size_t size) {
    tuff_memory memory = tuff_cmd_alloc(rec->cmd, size);
    if (memory.cpu) memcpy(memory.cpu, args, size);
    return memory.gpu;
}

void record_launch(recorder *rec, tuff_address args, const uvec3 groups) {
    tuff_cmd_bind(rec->cmd, &(tuff_binding){.address = args}, 1);
    tuff_cmd_dispatch(rec->cmd, 0, groups[0], groups[1], groups[2]);
}

void record_indirect_launch(recorder *rec, tuff_address args, tuff_address groups) {
    tuff_cmd_bind(rec->cmd, &(tuff_binding){.address = args}, 1);
    tuff_cmd_dispatch_indirect(rec->cmd, 0, groups);
}

void record_barrier(recorder *rec) {
    rec->owes_barrier = false;
    tuff_cmd_barrier(rec->cmd, TUFF_STAGE_COMPUTE | TUFF_STAGE_TRANSFER,
                     TUFF_STAGE_COMPUTE | TUFF_STAGE_TRANSFER | TUFF_STAGE_INDIRECT);
}

void record_copy(recorder *rec, tuff_address target, tuff_address source, uint64_t size) {
    gpu_clear_args args = {target, source, .count = (uint32_t)tuff_divide_up(size, sizeof(vec4))};
    record_row_overlapped(rec, &clear_kernel, 0, RECORD_ARGS(rec, args), args.count);
}

void record_clear(recorder *rec, tuff_address target, uint64_t size) {
    record_copy(rec, target, 0, size);
}

void record_lap(recorder *rec, const char *name) {
    if (rec->timed) profile_lap(rec->timed, rec->cmd, name);
}

void record_overlap(recorder *rec) {
    rec->overlaps_next = !rec->timed;
}

void record_join(recorder *rec) {
    if (rec->owes_barrier) record_barrier(rec);
}

static void end_kernel(recorder *rec, const kernel *code) {
    rec->owes_barrier = true;
    if (!rec->overlaps_next) record_barrier(rec);
    rec->overlaps_next = false;
    record_lap(rec, code->name);
}

void record_dispatch(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, const uvec3 groups) {
    record_compute_pipeline(rec, code, variant);
    record_launch(rec, args, groups);
    end_kernel(rec, code);
}

void record_groups(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, uint32_t groups) {
    record_dispatch(rec, code, variant, args, (uvec3){groups, 1, 1});
}

void record_indirect(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, tuff_address groups) {
    record_compute_pipeline(rec, code, variant);
    record_indirect_launch(rec, args, groups);
    end_kernel(rec, code);
}

uint32_t row_groups(uint64_t threads) {
    return (uint32_t)TUFF_MIN(tuff_divide_up(threads, GROUP_SIZE), MAX_GROUPS);
}

void record_row(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, uint64_t threads) {
    record_groups(rec, code, variant, args, row_groups(threads));
}

void record_row_overlapped(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, uint64_t threads) {
    record_compute_pipeline(rec, code, variant);
    record_launch(rec, args, (uvec3){row_groups(threads), 1, 1});
}

void record_pixels(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, const uvec2 size,
                   uint32_t slices) {
    record_dispatch(rec, code, variant, args,
                    (uvec3){(size[0] + GROUP_SIDE - 1) / GROUP_SIDE, (size[1] + TALL_GROUP - 1) / TALL_GROUP, slices});
}
