// Draws a Julia set with a compute shader: julia FILE.png
#include <stdio.h>
#include <tuff/gpu.h>
#include <tuff/io.h>

#include "julia.comp.h"

enum { WIDTH = 1920, HEIGHT = 1080, GROUP = 16 };

// As julia.comp declares it.
typedef struct julia_args {
    tuff_address pixels;
    uint32_t size[2];
    float c[2];
} julia_args;

static tuff_status draw(tuff_device *gpu, const char *path) {
    tuff_memory pixels = tuff_malloc(gpu, sizeof(uint32_t) * WIDTH * HEIGHT, TUFF_MEMORY_READBACK);
    tuff_pipeline julia =
        tuff_compute_pipeline_create(gpu, &(tuff_compute_desc){.shader = TUFF_SHADER(julia_comp_spv)});
    if (!pixels.cpu || !julia.id) return tuff_last_status();

    const julia_args args = {pixels.gpu, {WIDTH, HEIGHT}, {-0.8f, 0.156f}};
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_COMPUTE);
    tuff_cmd_set_pipeline(cmd, julia);
    tuff_cmd_dispatch(cmd, tuff_cmd_args(cmd, &args, sizeof args), (WIDTH + GROUP - 1) / GROUP,
                      (HEIGHT + GROUP - 1) / GROUP, 1);
    tuff_status status = tuff_wait(gpu, tuff_submit(cmd), TUFF_FOREVER);
    return status ? status : tuff_image_save(path, &(tuff_image){WIDTH, HEIGHT, 4, TUFF_PIXEL_U8, pixels.cpu});
}

int main(int argc, char **argv) {
    tuff_device *gpu = tuff_device_create(&(tuff_device_desc){0});
    bool drawn = gpu && draw(gpu, argc > 1 ? argv[1] : "julia.png") == TUFF_OK;
    if (!drawn) fprintf(stderr, "%s\n", tuff_last_error());
    tuff_device_destroy(gpu);
    return !drawn;
}
