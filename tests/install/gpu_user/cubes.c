// Prints the sum of the cubes below 64, which is (63 * 64 / 2)^2.
#include <stdio.h>
#include <tuff/gpu.h>

#include "cubes.comp.h"

int main(void) {
    tuff_device *gpu = tuff_device_create(&(tuff_device_desc){0});
    if (!gpu) return puts(tuff_last_error()), 3;
    tuff_memory cubes = tuff_malloc(gpu, 64 * sizeof(uint32_t), TUFF_MEMORY_READBACK);
    tuff_cmd *cmd = tuff_cmd_begin(gpu, TUFF_QUEUE_COMPUTE);
    tuff_cmd_set_pipeline(
        cmd, tuff_compute_pipeline_create(gpu, &(tuff_compute_desc){.shader = TUFF_SHADER(cubes_comp_spv)}));
    tuff_cmd_dispatch(cmd, tuff_cmd_args(cmd, &cubes.gpu, sizeof cubes.gpu), 1, 1, 1);
    if (tuff_wait(gpu, tuff_submit(cmd), TUFF_FOREVER) != TUFF_OK) return puts(tuff_last_error()), 1;
    uint32_t sum = 0;
    for (int i = 0; i < 64; i++) sum += ((const uint32_t *)cubes.cpu)[i];
    printf("%u\n", sum);
    tuff_device_destroy(gpu);
    return 0;
}
