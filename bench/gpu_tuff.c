// The workloads through Tuff's public API.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "gpu_peer.h"
#include "green.frag.h"
#include "green.vert.h"
#include "grid.frag.h"
#include "grid.vert.h"
#include "work.comp.h"

enum { MOST_THREADS = 8 };

typedef struct recorder {
    tuff_thread thread;
    tuff_cmd *part;
    uint32_t first, end, seed;
} recorder;

static struct {
    gpu_props props;
    tuff_pipeline pipeline;
    uint32_t slots[GPU_TEXTURES];
    tuff_memory *allocations;
    tuff_upload_desc *uploads;
    tuff_ticket frames[GPU_RING];
    uint32_t copied[GPU_GROUP_WORDS];
    recorder recorders[MOST_THREADS];
    uint32_t thread_count;
    pthread_barrier_t meeting; // of the recorders and the main thread, before and after each round
} my;

#define MAKE(handle, creation) TUFF_TRY(((handle) = (creation)).id ? TUFF_OK : tuff_last_status())

static uint64_t frame_size(const gpu_job *job) {
    return (uint64_t)job->width * job->height * 4;
}

tuff_status gpu_props_create(tuff_device *device, const gpu_job *job, gpu_props *props) {
    *props = (gpu_props){.device = device};
    uint64_t words_size = job->workload == GPU_ROUND_TRIP || job->workload == GPU_DISPATCHES
                              ? (uint64_t)job->count * GPU_GROUP_WORDS * 4
                              : 0;
    MAKE(props->memory, tuff_malloc(device, TUFF_MAX(job->total_size + words_size, 1u), TUFF_MEMORY_GPU));
    MAKE(props->readback,
         tuff_malloc(device, TUFF_MAX(GPU_RING * frame_size(job) + words_size, 1u), TUFF_MEMORY_READBACK));
    if (job->is_imported) MAKE(props->imported, tuff_memory_import(device, job->host, job->total_size, "host"));
    if (job->workload == GPU_DOWNLOAD)
        TUFF_TRY(tuff_upload(device, props->memory.gpu, job->host, job->total_size).status);
    for (size_t i = 0; job->width && i < GPU_RING; i++)
        MAKE(props->targets[i],
             tuff_texture_create(
                 device, &(tuff_texture_desc){.width = job->width, .height = job->height, .usage = TUFF_USAGE_TARGET}));
    for (uint32_t i = 0; job->workload == GPU_DRAWS && i < GPU_TEXTURES; i++) {
        MAKE(props->textures[i], tuff_texture_create(device, &(tuff_texture_desc){.width = 1}));
        TUFF_TRY(tuff_upload_texture(device, &(tuff_texture_region){.texture = props->textures[i]}, &i, 0).status);
    }
    return tuff_wait_idle(device);
}

void gpu_props_destroy(gpu_props *props) {
    tuff_device *device = props->device;
    if (!device) return;
    tuff_free(device, props->memory);
    tuff_free(device, props->readback);
    tuff_free(device, props->imported);
    for (size_t i = 0; i < GPU_RING; i++) tuff_texture_destroy(device, props->targets[i]);
    for (size_t i = 0; i < GPU_TEXTURES; i++) tuff_texture_destroy(device, props->textures[i]);
    tuff_wait_idle(device);
    tuff_memory_trim(device);
}

static void record_draws(tuff_cmd *cmd, uint32_t first, uint32_t end, uint32_t seed) {
    tuff_cmd_set_pipeline(cmd, my.pipeline);
    for (uint32_t i = first; i < end; i++) {
        gpu_work_args args = {.index = i, .texture = my.slots[gpu_texture_of(i)], .seed = seed};
        tuff_cmd_draw(cmd, tuff_cmd_args(cmd, &args, sizeof args), 3, 1);
    }
}

// A recorder with no range to draw ends.
static void record_parts(void *argument) {
    const recorder *self = argument;
    for (pthread_barrier_wait(&my.meeting); self->end; pthread_barrier_wait(&my.meeting)) {
        record_draws(self->part, self->first, self->end, self->seed);
        tuff_cmd_end_part(self->part);
        pthread_barrier_wait(&my.meeting);
    }
}

static tuff_status open_peer(tuff_device *device, const gpu_job *job) {
    memset(&my, 0, sizeof my);
    TUFF_TRY(gpu_props_create(device, job, &my.props));
    for (size_t i = 0; i < GPU_TEXTURES; i++) my.slots[i] = tuff_texture_index(device, my.props.textures[i]);
    tuff_graphics_desc green = {.vertex = TUFF_SHADER(green_vert_spv),
                                .fragment = TUFF_SHADER(green_frag_spv),
                                .color_formats = {TUFF_FORMAT_RGBA8_UNORM}};
    tuff_graphics_desc grid = {.vertex = TUFF_SHADER(grid_vert_spv),
                               .fragment = TUFF_SHADER(grid_frag_spv),
                               .color_formats = {TUFF_FORMAT_RGBA8_UNORM}};
    MAKE(my.pipeline,
         job->width ? tuff_graphics_pipeline_create(device, job->workload == GPU_DRAWS ? &grid : &green)
                    : tuff_compute_pipeline_create(device, &(tuff_compute_desc){.shader = TUFF_SHADER(work_comp_spv)}));
    tuff_pipelines_finish(device);
    my.allocations = calloc(job->count + 1, sizeof *my.allocations);
    my.uploads = calloc(job->count + 1, sizeof *my.uploads);
    if (!my.allocations || !my.uploads) return TUFF_FAIL_MEMORY("the allocations");
    if (job->threads) pthread_barrier_init(&my.meeting, NULL, job->threads + 1);
    // Threads that have met cannot be called off, so a thread that does not start ends the benchmark.
    for (; my.thread_count < job->threads; my.thread_count++)
        if (tuff_thread_start(&my.recorders[my.thread_count].thread, record_parts, &my.recorders[my.thread_count]) !=
            TUFF_OK)
            abort();
    return TUFF_OK;
}

static void close_peer(void) {
    for (uint32_t i = 0; i < my.thread_count; i++) my.recorders[i].end = 0;
    if (my.thread_count) pthread_barrier_wait(&my.meeting);
    for (uint32_t i = 0; i < my.thread_count; i++) tuff_thread_join(&my.recorders[i].thread);
    if (my.thread_count) pthread_barrier_destroy(&my.meeting);
    tuff_pipeline_destroy(my.props.device, my.pipeline);
    gpu_props_destroy(&my.props);
    free(my.allocations);
    free(my.uploads);
}

static tuff_status finish(tuff_cmd *cmd) {
    return tuff_wait(my.props.device, tuff_submit(cmd), TUFF_FOREVER);
}

static tuff_status round_trip(gpu_round *round) {
    gpu_work_args args = {.seed = round->seed, .address = my.props.readback.gpu};
    round->words = my.copied;
    return tuff_run_dispatch(my.props.device, &(tuff_run_dispatch_desc){.pipeline = my.pipeline,
                                                                        .args = &args,
                                                                        .args_size = sizeof args,
                                                                        .result = args.address,
                                                                        .result_size = sizeof my.copied,
                                                                        .output = my.copied});
}

static tuff_status triangle(const gpu_job *job, gpu_round *round) {
    tuff_device *device = my.props.device;
    uint32_t slot = job->is_pipelined ? round->seed % GPU_RING : 0;
    tuff_texture target = my.props.targets[slot];
    tuff_cmd *cmd = tuff_cmd_begin(device, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_pass(
        cmd, &(tuff_pass_desc){.colors = {{.texture = target, .clear = {gpu_clear_red(round->seed), 0, 0, 1}}}});
    tuff_cmd_set_pipeline(cmd, my.pipeline);
    tuff_cmd_draw(cmd, 0, 3, 1);
    tuff_cmd_end_pass(cmd);
    if (job->is_pipelined) {
        tuff_ticket drawn = tuff_submit(cmd);
        cmd = tuff_cmd_begin(device, TUFF_QUEUE_TRANSFER);
        tuff_cmd_wait(cmd, drawn);
    } else {
        tuff_cmd_barrier(cmd, TUFF_STAGE_TARGETS, TUFF_STAGE_TRANSFER);
    }
    tuff_cmd_copy_from_texture(cmd, my.props.readback.gpu + slot * frame_size(job),
                               &(tuff_texture_region){.texture = target}, 0);
    my.frames[slot] = tuff_submit(cmd);
    if (job->is_pipelined) {
        slot = (slot + 1) % GPU_RING;
        round->seed -= GPU_RING - 1;
    }
    if (my.frames[slot].value) round->words = (const uint32_t *)my.props.readback.cpu + slot * frame_size(job) / 4;
    return tuff_wait(device, my.frames[slot], TUFF_FOREVER);
}

static tuff_status draws(const gpu_job *job, gpu_round *round) {
    uint64_t start = tuff_os_now_ns();
    tuff_cmd *cmd = tuff_cmd_begin(my.props.device, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_pass(cmd, &(tuff_pass_desc){.colors = {{.texture = my.props.targets[0]}}, .in_parts = job->threads});
    for (uint32_t i = 0; i < job->threads; i++) {
        recorder *other = &my.recorders[i];
        other->part = tuff_cmd_begin_part(cmd);
        other->first = job->count * i / job->threads;
        other->end = job->count * (i + 1) / job->threads;
        other->seed = round->seed;
    }
    for (int meeting = 0; job->threads && meeting < 2; meeting++) pthread_barrier_wait(&my.meeting);
    if (!job->threads) record_draws(cmd, 0, job->count, round->seed);
    tuff_cmd_end_pass(cmd);
    TUFF_TRY(tuff_submit(cmd).status);
    round->ns = bench_since(start);
    round->words = my.props.readback.cpu;
    cmd = tuff_cmd_begin(my.props.device, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_copy_from_texture(cmd, my.props.readback.gpu, &(tuff_texture_region){.texture = my.props.targets[0]}, 0);
    return finish(cmd);
}

static tuff_status dispatches(const gpu_job *job, gpu_round *round) {
    uint64_t start = tuff_os_now_ns();
    tuff_cmd *cmd = tuff_cmd_begin(my.props.device, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_set_pipeline(cmd, my.pipeline);
    for (uint32_t i = 0; i < job->count; i++) {
        gpu_work_args args = {.index = i, .seed = round->seed, .address = my.props.memory.gpu};
        tuff_cmd_dispatch(cmd, tuff_cmd_args(cmd, &args, sizeof args), 1, 1, 1);
    }
    TUFF_TRY(tuff_submit(cmd).status);
    round->ns = bench_since(start);
    round->words = my.props.readback.cpu;
    cmd = tuff_cmd_begin(my.props.device, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_copy(cmd, my.props.readback.gpu, my.props.memory.gpu, my.props.memory.size);
    return finish(cmd);
}

static tuff_status allocations(const gpu_job *job) {
    for (uint32_t i = 0; i < job->count; i++)
        MAKE(my.allocations[i], tuff_malloc(my.props.device, job->numbers[i], TUFF_MEMORY_GPU));
    for (uint32_t i = 0; i < job->count; i++) TUFF_TRY(tuff_free(my.props.device, my.allocations[job->order[i]]));
    return TUFF_OK;
}

static tuff_status upload(const gpu_job *job) {
    for (uint64_t i = 0; i < job->count; i++) {
        my.uploads[i] =
            (tuff_upload_desc){.to = my.props.memory.gpu + job->numbers[i] * job->piece_size, .size = job->piece_size};
        if (job->is_imported)
            my.uploads[i].from = my.props.imported.gpu + i * job->piece_size;
        else
            my.uploads[i].data = job->host + i * job->piece_size;
    }
    return tuff_wait(my.props.device, tuff_upload_many(my.props.device, my.uploads, job->count), TUFF_FOREVER);
}

static tuff_status read_all(const gpu_job *job, void *to) {
    return tuff_download(my.props.device, to, my.props.memory.gpu, job->total_size);
}

static tuff_status download(const gpu_job *job) {
    if (!job->is_imported) return read_all(job, job->host);
    tuff_cmd *cmd = tuff_cmd_begin(my.props.device, TUFF_QUEUE_TRANSFER);
    tuff_cmd_copy(cmd, my.props.imported.gpu, my.props.memory.gpu, job->total_size);
    return finish(cmd);
}

static tuff_status run(const gpu_job *job, gpu_round *round) {
    switch (job->workload) {
    case GPU_ROUND_TRIP: return round_trip(round);
    case GPU_TRIANGLE: return triangle(job, round);
    case GPU_DRAWS: return draws(job, round);
    case GPU_DISPATCHES: return dispatches(job, round);
    case GPU_ALLOCATIONS: return allocations(job);
    case GPU_UPLOAD: return upload(job);
    default: return download(job);
    }
}

const gpu_peer gpu_peer_tuff = {"tuff", open_peer, run, read_all, close_peer};
