// The Julia example's frame at 1080p: one dispatch that writes straight to host memory.
#include "models/julia.h"

#include "bench.h"
#include "julia.comp.h"

enum { GROUP = 16 };

static tuff_status time_frames(bench *b, tuff_pipeline pipeline, tuff_memory memory, uint32_t width, uint32_t height) {
    tuff_device *device = bench_device(b);
    const struct {
        tuff_address pixels;
        uint32_t size[2];
        float c[2];
    } args = {memory.gpu + 2 * sizeof(uint64_t), {width, height}, {-0.8f, 0.156f}};
    uint64_t *stamps = memory.cpu;
    while (bench_repeat(b, 200)) {
        uint64_t start = tuff_os_now_ns();
        tuff_cmd *cmd = tuff_cmd_begin(device, TUFF_QUEUE_COMPUTE);
        tuff_cmd_set_pipeline(cmd, pipeline);
        tuff_cmd_timestamp(cmd, memory.gpu);
        tuff_cmd_dispatch(cmd, tuff_cmd_args(cmd, &args, sizeof args), (width + GROUP - 1) / GROUP,
                          (height + GROUP - 1) / GROUP, 1);
        tuff_cmd_timestamp(cmd, memory.gpu + sizeof(uint64_t));
        TUFF_TRY(tuff_wait(device, tuff_submit(cmd), TUFF_FOREVER));
        bench_record(b, &(bench_figure){.label = "wall"}, bench_since(start));
        bench_record(b, &(bench_figure){.label = "gpu"}, tuff_timestamp_ns(device, stamps[0], stamps[1]));
    }
    return julia_is_right(&(tuff_image){width, height, 4, TUFF_PIXEL_U8, stamps + 2})
               ? TUFF_OK
               : BENCH_WRONG("this is not the Julia set");
}

static tuff_status julia_case(bench *b, const void *argument) {
    (void)argument;
    tuff_device *device = bench_device(b);
    if (!device) return tuff_last_status();
    uint32_t height = bench_options(b)->tiny ? 135 : 1080, width = height * 16 / 9;
    tuff_memory memory =
        tuff_malloc(device, 2 * sizeof(uint64_t) + sizeof(uint32_t) * width * height, TUFF_MEMORY_READBACK);
    tuff_pipeline pipeline =
        tuff_compute_pipeline_create(device, &(tuff_compute_desc){.shader = TUFF_SHADER(julia_comp_spv)});
    tuff_status status =
        memory.cpu && pipeline.id ? time_frames(b, pipeline, memory, width, height) : tuff_last_status();
    tuff_pipeline_destroy(device, pipeline);
    tuff_free(device, memory);
    return status;
}

void bench_julia(bench *b) {
    bench_case(b, "frame/julia", julia_case, NULL);
}
