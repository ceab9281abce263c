// The queue of uploads. One batch is open at a time, for one queue, so batches can never wait for each other in a
// circle. Everything here is guarded by the device's submit_lock.
#ifndef TUFF_SRC_GPU_COMMANDS_UPLOAD_H
#define TUFF_SRC_GPU_COMMANDS_UPLOAD_H

#include "gpu/commands/ring.h"
#include "gpu/memory/texture.h"

typedef enum gpu_step_kind {
    GPU_STEP_CANCELLED,
    GPU_STEP_NEW_IMAGE,
    GPU_STEP_COPY,
    GPU_STEP_COPY_TO_TEXTURE,
    GPU_STEP_COPY_TEXTURE,
    GPU_STEP_CLEAR,
} gpu_step_kind;

typedef struct gpu_place {
    VkBuffer buffer;
    uint64_t offset;
    tuff_address address;
} gpu_place;

// An upload, or a piece of a large one. Each has a value of its own on the queue's timeline.
typedef struct gpu_step {
    gpu_step_kind kind;
    bool is_staged;
    bool is_continued; // not the first of its call
    uint32_t call;     // the same for all steps that one ticket stands for
    uint64_t size;
    union {
        gpu_place memory;
        gpu_region box;
    } to;
    union {
        gpu_place memory;
        gpu_region box;
        tuff_clear_value clear;
    } from;
} gpu_step;

// What a step reads or writes, on a line where each layer of each mip has a place beyond all addresses.
typedef struct gpu_access {
    uint64_t start, end;
    bool writes;
} gpu_access;

// A part of the ring that a thread is filling without the lock. It belongs to no batch yet, so none may free it.
typedef struct gpu_ring_hold {
    uint64_t head; // where it starts
    struct gpu_ring_hold *next;
} gpu_ring_hold;

enum { GPU_MAX_BATCHES = 32 };

typedef struct gpu_uploads {
    gpu_queue *queue; // of the open batch
    TUFF_ARRAY(gpu_step) steps;
    TUFF_ARRAY(gpu_access) accesses;
    uint64_t batch_size;
    uint32_t calls;

    tuff_memory staging;
    gpu_place staging_place;
    gpu_ring ring;
    gpu_ring_hold *holds;
    bool has_staged; // the open batch reads the ring
    struct {
        gpu_queue *queue;
        uint64_t value, head;
    } batches[GPU_MAX_BATCHES]; // sent, and holding a part of the ring
    uint64_t first_batch, end_batch;
    tuff_pipeline scatter;
} gpu_uploads;

void gpu_uploads_init(tuff_device *device, uint64_t staging_size);
void gpu_uploads_shut_down(tuff_device *device);

// Queues a new image's move to the general layout.
tuff_status gpu_uploads_add_image(tuff_device *device, const gpu_texture *texture);

// Sends the open batch. After a failure it is still queued.
tuff_status gpu_uploads_flush(tuff_device *device);
tuff_status gpu_uploads_flush_locked(tuff_device *device);

// A failure leaves the last error alone: the next submit or wait will meet it again, and report it.
void gpu_uploads_try_flush(tuff_device *device);

// memcpy, on several threads if it is a piece of a transfer of `total` bytes that is large enough to pay for them.
void gpu_copy_bytes(void *to, const void *from, uint64_t size, uint64_t total);

// Records the open batch's steps, with a barrier wherever one depends on another.
tuff_status gpu_upload_batch_record(tuff_cmd *cmd, gpu_uploads *uploads);

#endif
