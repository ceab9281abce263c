// Squares a thousand numbers on the GPU.
#include <stdio.h>
#include <tuff/gpu.h>

#include "square.comp.h"

typedef struct square_args {
    tuff_address results;
    uint32_t count;
} square_args;

int main(void) {
    const uint32_t count = 1000;
    tuff_device *gpu = tuff_device_create(&(tuff_device_desc){0});
    if (!gpu) return fprintf(stderr, "%s\n", tuff_last_error()), 3;
    tuff_memory out = tuff_malloc(gpu, count * sizeof(float), TUFF_MEMORY_READBACK);
    tuff_pipeline square =
        tuff_compute_pipeline_create(gpu, &(tuff_compute_desc){.shader = TUFF_SHADER(square_comp_spv)});

    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_COMPUTE);
    tuff_cmd_set_pipeline(cmd, square);
    tuff_cmd_dispatch(cmd, tuff_cmd_args(cmd, &(square_args){out.gpu, count}, sizeof(square_args)), (count + 63) / 64,
                      1, 1);
    if (tuff_wait(gpu, tuff_submit(cmd), TUFF_FOREVER) != TUFF_OK) return fprintf(stderr, "%s\n", tuff_last_error()), 1;

    float last = ((const float *)out.cpu)[count - 1];
    printf("%u squared is %.0f, says %s\n", count - 1, last, tuff_device_info(gpu)->name);
    tuff_device_destroy(gpu);
    return last == 998001 ? 0 : 1;
}
