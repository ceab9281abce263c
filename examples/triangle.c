// Draws a triangle, reads the pixels back, and prints each as the initial of its strongest colour.
#include <stdio.h>
#include <tuff/gpu.h>

#include "triangle.frag.h"
#include "triangle.vert.h"

enum { WIDTH = 48, HEIGHT = 20 };

int main(void) {
    tuff_device *gpu = tuff_device_create(&(tuff_device_desc){0});
    if (!gpu) return fprintf(stderr, "%s\n", tuff_last_error()), 3;
    tuff_texture target =
        tuff_texture_create(gpu, &(tuff_texture_desc){.width = WIDTH, .height = HEIGHT, .usage = TUFF_USAGE_TARGET});
    tuff_graphics_desc triangle = {.vertex = TUFF_SHADER(triangle_vert_spv),
                                   .fragment = TUFF_SHADER(triangle_frag_spv),
                                   .color_formats = {TUFF_FORMAT_RGBA8_UNORM}};
    tuff_memory out = tuff_malloc(gpu, sizeof(uint8_t[HEIGHT][WIDTH][4]), TUFF_MEMORY_READBACK);

    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_begin_pass(cmd, &(tuff_pass_desc){.colors = {{.texture = target}}});
    tuff_cmd_set_pipeline(cmd, tuff_graphics_pipeline_create(gpu, &triangle));
    tuff_cmd_draw(cmd, 0, 3, 1);
    tuff_cmd_end_pass(cmd);
    tuff_cmd_barrier(cmd, TUFF_STAGE_TARGETS, TUFF_STAGE_TRANSFER);
    tuff_cmd_copy_from_texture(cmd, out.gpu, &(tuff_texture_region){.texture = target}, 0);
    if (tuff_wait(gpu, tuff_submit(cmd), TUFF_FOREVER) != TUFF_OK) return fprintf(stderr, "%s\n", tuff_last_error()), 1;

    const uint8_t *rgba = out.cpu;
    for (int i = 1; i <= WIDTH * HEIGHT; i++, rgba += 4) {
        putchar(!rgba[3] ? '.' : rgba[2] > rgba[0] && rgba[2] > rgba[1] ? 'b' : rgba[0] > rgba[1] ? 'r' : 'g');
        if (i % WIDTH == 0) putchar('\n');
    }
    tuff_device_destroy(gpu);
    return 0;
}
