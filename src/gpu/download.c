// Blocking copies into the caller's memory.
#include <inttypes.h>
#include <string.h>

#include "gpu/device.h"

// The CPU copies one piece out while the GPU fetches the next.
enum { PIECES = 4 };
#define PIECE_SIZE (2 * TUFF_MIB)

static tuff_cmd *begin_after_everything(tuff_device *device, tuff_queue queue) {
    tuff_cmd *cmd = tuff_cmd_begin(device, queue);
    for (tuff_queue other = 0; other <= TUFF_QUEUE_TRANSFER; other++)
        tuff_cmd_wait(cmd, (tuff_ticket){device->queues[other].reserved, other, TUFF_OK});
    return cmd;
}

static tuff_status download_through(tuff_device *device, char *to, tuff_address from, uint64_t size,
                                    tuff_memory window) {
    tuff_queue queue = size > PIECE_SIZE ? TUFF_QUEUE_TRANSFER : TUFF_QUEUE_GRAPHICS;
    tuff_ticket tickets[PIECES];
    uint64_t count = tuff_divide_up(size, PIECE_SIZE), asked = 0;
    for (uint64_t done = 0; done < count; done++) {
        for (; asked < TUFF_MIN(count, done + PIECES); asked++) {
            tuff_cmd *cmd = asked ? tuff_cmd_begin(device, queue) : begin_after_everything(device, queue);
            tuff_cmd_copy(cmd, window.gpu + asked % PIECES * PIECE_SIZE, from + asked * PIECE_SIZE,
                          TUFF_MIN(PIECE_SIZE, size - asked * PIECE_SIZE));
            tickets[asked % PIECES] = tuff_submit(cmd);
        }
        TUFF_TRY(tuff_wait(device, tickets[done % PIECES], TUFF_FOREVER));
        memcpy(to + done * PIECE_SIZE, (char *)window.cpu + done % PIECES * PIECE_SIZE,
               TUFF_MIN(PIECE_SIZE, size - done * PIECE_SIZE));
    }
    return TUFF_OK;
}

tuff_status tuff_download(tuff_device *device, void *to, tuff_address from, uint64_t size) {
    GPU_TRY(gpu_device_check(device));
    if (!size) return TUFF_OK;
    if (!to) return TUFF_FAIL(TUFF_ERROR_USAGE, "%s: the destination is NULL", __func__);
    gpu_range range;
    GPU_TRY(gpu_range_find(device, from, size, "the source", &range));
    tuff_memory window = tuff_malloc(device, TUFF_MIN(size, PIECES * PIECE_SIZE), TUFF_MEMORY_READBACK);
    tuff_status status = window.id ? download_through(device, to, from, size, window) : tuff_last_status();
    tuff_free(device, window);
    return gpu_blame(__func__, status);
}

tuff_status tuff_download_texture(tuff_device *device, void *to, uint64_t capacity, const tuff_texture_region *from) {
    gpu_box box;
    gpu_rows rows;
    GPU_TRY(gpu_device_check(device));
    GPU_TRY(gpu_box_find(device, from, &box));
    GPU_TRY(gpu_box_rows(&box, 0, TUFF_QUEUE_GRAPHICS, &rows));
    if (!to || capacity < rows.total)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%s: the region needs %" PRIu64 " bytes, and the destination has %" PRIu64,
                         __func__, rows.total, to ? capacity : 0);
    tuff_memory window = tuff_malloc(device, rows.total, TUFF_MEMORY_READBACK);
    if (!window.id) return gpu_blame(__func__, tuff_last_status());
    tuff_cmd *cmd = begin_after_everything(device, TUFF_QUEUE_GRAPHICS);
    tuff_cmd_copy_from_texture(cmd, window.gpu, from, 0);
    tuff_status status = tuff_wait(device, tuff_submit(cmd), TUFF_FOREVER);
    if (status == TUFF_OK) memcpy(to, window.cpu, rows.total);
    tuff_free(device, window);
    return gpu_blame(__func__, status);
}
