// What the start-up cases run as a process of its own. It prints readings of the monotonic clock and lengths of time.
//
//     tuff_bench_child ADAPTER default|lean
//     tuff_bench_child ADAPTER wait|skip COUNT CACHE_FOLDER
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu_peer.h"
#include "grid.vert.h"
#include "material.frag.h"
#include "work.comp.h"

enum { MOST_PIPELINES = 1024 };

static tuff_status first_result(tuff_device *device) {
    uint32_t words[GPU_GROUP_WORDS];
    gpu_work_args args = {.seed = 7};
    tuff_pipeline pipeline =
        tuff_compute_pipeline_create(device, &(tuff_compute_desc){.shader = TUFF_SHADER(work_comp_spv)});
    args.address = tuff_malloc(device, sizeof words, TUFF_MEMORY_READBACK).gpu;
    TUFF_TRY(tuff_run_dispatch(device, &(tuff_run_dispatch_desc){.pipeline = pipeline,
                                                                 .args = &args,
                                                                 .args_size = sizeof args,
                                                                 .result = args.address,
                                                                 .result_size = sizeof words,
                                                                 .output = words}));
    printf("%" PRIu64 "\n", tuff_os_now_ns());
    return words[GPU_GROUP_WORDS - 1] == 7 + GPU_GROUP_WORDS - 1 ? TUFF_OK : BENCH_WRONG("the last word");
}

static tuff_status draw_all(tuff_device *device, tuff_texture target, const tuff_pipeline *pipelines, uint32_t count,
                            bool skip, uint64_t *longest_call) {
    tuff_cmd *cmd = tuff_cmd_begin(device, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_skip_pending(cmd, skip);
    tuff_cmd_begin_pass(cmd, &(tuff_pass_desc){.colors = {{.texture = target}}});
    for (uint32_t i = 0; i < count; i++) {
        tuff_address args = tuff_cmd_args(cmd, &(gpu_work_args){.index = i}, sizeof(gpu_work_args));
        uint64_t start = tuff_os_now_ns();
        tuff_cmd_set_pipeline(cmd, pipelines[i]);
        tuff_cmd_draw(cmd, args, 3, 1);
        uint64_t took = tuff_os_now_ns() - start;
        *longest_call = TUFF_MAX(*longest_call, took);
    }
    tuff_cmd_end_pass(cmd);
    return tuff_wait(device, tuff_submit(cmd), TUFF_FOREVER);
}

// Draws frames until one has every pipeline in it. Prints when it began and ended, and the longest draw call.
static tuff_status draw_with_many_pipelines(tuff_device *device, uint32_t count, bool skip) {
    static tuff_pipeline pipelines[MOST_PIPELINES];
    static uint32_t pixels[MOST_PIPELINES];
    tuff_texture target = tuff_texture_create(
        device, &(tuff_texture_desc){.width = GPU_GRID_WIDTH, .height = GPU_GRID_HEIGHT, .usage = TUFF_USAGE_TARGET});
    uint64_t start = tuff_os_now_ns(), longest_call = 0, skipped;
    for (uint32_t i = 0; i < count; i++) {
        tuff_graphics_desc desc = {.vertex = TUFF_SHADER(grid_vert_spv),
                                   .fragment = TUFF_SHADER(material_frag_spv),
                                   .constants = &i,
                                   .constant_count = 1,
                                   .color_formats = {TUFF_FORMAT_RGBA8_UNORM}};
        pipelines[i] = tuff_graphics_pipeline_create(device, &desc);
    }
    do {
        skipped = tuff_device_statistics(device).skipped_draws;
        TUFF_TRY(draw_all(device, target, pipelines, count, skip, &longest_call));
    } while (tuff_device_statistics(device).skipped_draws != skipped);
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", tuff_os_now_ns(), start, longest_call);
    TUFF_TRY(
        tuff_download_texture(device, pixels, sizeof pixels,
                              &(tuff_texture_region){.texture = target, .height = MOST_PIPELINES / GPU_GRID_WIDTH}));
    for (uint32_t i = 0; i < count; i++)
        if ((pixels[i] & 0xff00ffff) != (0xff000000 | i)) return BENCH_WRONG("the pixel of pipeline %u", i);
    if (!skip) tuff_pipelines_finish(device); // as a longer session would, before its cache is saved
    return TUFF_OK;
}

int main(int argument_count, char **arguments) {
    if (argument_count != 3 && argument_count != 5) return 2;
    bool is_first = argument_count == 3;
    // A lean device has one queue and no optional feature, as the plain Vulkan program that set the goal had.
    bool is_lean = strcmp(arguments[2], "lean") == 0;
    tuff_device *device = tuff_device_create(&(tuff_device_desc){.adapter = arguments[1],
                                                                 .cache_folder = is_first ? NULL : arguments[4],
                                                                 .disabled_features = is_lean ? TUFF_FEATURES_ALL : 0,
                                                                 .alias_queues = is_lean});
    tuff_status status =
        !device ? tuff_last_status()
        : is_first
            ? first_result(device)
            : draw_with_many_pipelines(device, (uint32_t)TUFF_MIN(strtoul(arguments[3], NULL, 10), MOST_PIPELINES),
                                       strcmp(arguments[2], "skip") == 0);
    if (status != TUFF_OK) fprintf(stderr, "%s\n", tuff_last_error());
    tuff_device_destroy(device);
    return status != TUFF_OK;
}
