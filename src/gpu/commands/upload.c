// Queues uploads: checks them, stages their bytes, and sends batches.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "gpu/commands/cmd.h"

enum { MAX_STEPS = 4096, MAX_DEFERRED_COPIES = 1024, LARGEST_LOCKED_COPY = 64 << 10, HOLD_WAIT_NS = 100000 };
#define DEFAULT_STAGING_SIZE (32 * TUFF_MIB)
// From here on the copy engine's speed outweighs a hand-over between queues.
#define LARGE_COPY_SIZE TUFF_MIB

typedef struct small_copy {
    void *to;
    const void *from;
    uint64_t size;
} small_copy;

// Copies into the staging ring that wait until they are enough for several threads. They are made before their batch
// can be sent: before a flush, and before the lock is let go.
typedef struct deferred_copies {
    small_copy copies[MAX_DEFERRED_COPIES];
    size_t count, share;
    uint64_t size;
} deferred_copies;

typedef struct upload {
    tuff_device *device;
    gpu_queue *named, *queue; // the caller's, and the one that does the work
    bool is_streaming, skips_ahead;
    gpu_range_cache recent;
    deferred_copies *later;
    gpu_step step;
    tuff_ticket ticket;
} upload;

void gpu_uploads_init(tuff_device *device, uint64_t staging_size) {
    device->uploads->ring.capacity = staging_size ? TUFF_MAX(staging_size, TUFF_MIB) : DEFAULT_STAGING_SIZE;
}

void gpu_uploads_shut_down(tuff_device *device) {
    free(device->uploads->steps.items);
    free(device->uploads->accesses.items);
}

// The GPU copies one piece while the CPU stages the next.
static uint64_t piece_size(const gpu_uploads *uploads) {
    return TUFF_MIN(uploads->ring.capacity / 8, 4 * TUFF_MIB) & ~(uint64_t)255;
}

// Small enough that a thread which wakes late holds up no other.
enum { COPY_SHARE = 128 << 10 };

typedef struct shared_copy {
    char *to;
    const char *from;
    uint64_t size;
} shared_copy;

static tuff_status copy_share(void *context, size_t index) {
    const shared_copy *copy = context;
    uint64_t start = index * COPY_SHARE;
    memcpy(copy->to + start, copy->from + start, TUFF_MIN(COPY_SHARE, copy->size - start));
    return TUFF_OK;
}

// One core of a server copies 5 to 10 GB/s, and the bus takes 50.
static uint32_t threads_for(uint64_t size) {
    return size >= 2 * TUFF_MIB ? TUFF_MAX(TUFF_MIN(tuff_os_core_count() / 2, 4u), 1u) : 1;
}

void gpu_copy_bytes(void *to, const void *from, uint64_t size, uint64_t total) {
    uint32_t threads = total >= 16 * TUFF_MIB ? threads_for(size) : 1;
    if (threads > 1)
        tuff_parallel_for(tuff_divide_up(size, COPY_SHARE), threads, copy_share, &(shared_copy){to, from, size});
    else
        memcpy(to, from, size);
}

static tuff_status run_deferred_copies(void *context, size_t index) {
    const deferred_copies *later = context;
    for (size_t i = index * later->share; i < TUFF_MIN((index + 1) * later->share, later->count); i++)
        memcpy(later->copies[i].to, later->copies[i].from, later->copies[i].size);
    return TUFF_OK;
}

static void flush_deferred_copies(upload *work) {
    deferred_copies *later = work->later;
    if (!later || later->count == 0) return;
    uint32_t threads = threads_for(later->size);
    later->share = tuff_divide_up(later->count, threads);
    tuff_parallel_for(threads, threads, run_deferred_copies, later);
    later->count = later->size = 0;
}

static gpu_place place_of(gpu_range range, tuff_address address) {
    return (gpu_place){range.buffer, range.offset, address};
}

static void remember_batch(gpu_uploads *uploads, uint64_t value) {
    if (!uploads->has_staged) return;
    uploads->has_staged = false;
    uint64_t head = uploads->ring.head;
    for (const gpu_ring_hold *hold = uploads->holds; hold; hold = hold->next) head = TUFF_MIN(head, hold->head);
    size_t index = uploads->end_batch++ % GPU_MAX_BATCHES;
    uploads->batches[index].queue = uploads->queue;
    uploads->batches[index].value = value;
    uploads->batches[index].head = head;
}

tuff_status gpu_uploads_flush_locked(tuff_device *device) {
    gpu_uploads *uploads = device->uploads;
    if (!uploads->steps.count) return TUFF_OK;
    TUFF_TRY(gpu_device_check(device));
    tuff_cmd *cmd;
    TUFF_TRY(gpu_cmd_open(device, uploads->queue, uploads->queue->name, GPU_CMD_BATCH, &cmd));
    uint64_t value = uploads->queue->reserved;
    tuff_status status = gpu_upload_batch_record(cmd, uploads);
    if (status == TUFF_OK) status = gpu_cmd_finish(cmd);
    if (status == TUFF_OK) status = gpu_cmd_send(cmd, value);
    gpu_cmd_close(cmd);
    TUFF_TRY(status);
    remember_batch(uploads, value);
    uploads->steps.count = 0;
    uploads->batch_size = 0;
    return TUFF_OK;
}

tuff_status gpu_uploads_flush(tuff_device *device) {
    tuff_mutex_lock(&device->submit_lock);
    tuff_status status = gpu_uploads_flush_locked(device);
    tuff_mutex_unlock(&device->submit_lock);
    return status;
}

void gpu_uploads_try_flush(tuff_device *device) {
    tuff_saved_error before;
    tuff_error_save(&before);
    if (gpu_uploads_flush(device) != TUFF_OK) tuff_error_restore(&before);
}

// Other threads may submit meanwhile.
static tuff_status wait_for_oldest_batch(tuff_device *device) {
    gpu_uploads *uploads = device->uploads;
    uint64_t oldest = uploads->first_batch;
    gpu_queue *queue = uploads->batches[oldest % GPU_MAX_BATCHES].queue;
    uint64_t value = uploads->batches[oldest % GPU_MAX_BATCHES].value;
    tuff_mutex_unlock(&device->submit_lock);
    tuff_status status = gpu_queue_wait(device, queue, value, TUFF_FOREVER);
    tuff_mutex_lock(&device->submit_lock);
    if (status == TUFF_OK && uploads->first_batch == oldest)
        gpu_ring_release(&uploads->ring, uploads->batches[uploads->first_batch++ % GPU_MAX_BATCHES].head);
    return status;
}

static tuff_status create_staging(tuff_device *device) {
    gpu_uploads *uploads = device->uploads;
    gpu_block_desc desc = {.name = "staging ring", .size = uploads->ring.capacity + 256, .pool = GPU_POOL_STAGING};
    TUFF_TRY(gpu_memory_allocate(device, &desc, 0, &uploads->staging));
    gpu_range range;
    TUFF_TRY(gpu_range_find(device, uploads->staging.gpu, 0, "the staging ring", &range));
    // Offsets in the buffer must be multiples of every texel size, 12 included.
    uint64_t skipped = tuff_align_up(range.offset, 48) - range.offset;
    uploads->staging_place = (gpu_place){range.buffer, range.offset + skipped, uploads->staging.gpu + skipped};
    uploads->staging.cpu = (char *)uploads->staging.cpu + skipped;
    return TUFF_OK;
}

// Opens a batch for the upload's queue, with room for one step.
static tuff_status open_batch(upload *work, bool is_staged) {
    tuff_device *device = work->device;
    gpu_uploads *uploads = device->uploads;
    for (;;) {
        if (uploads->queue != work->queue || uploads->steps.count >= MAX_STEPS ||
            uploads->batch_size >= piece_size(uploads)) {
            flush_deferred_copies(work);
            TUFF_TRY(gpu_uploads_flush_locked(device));
        }
        if (!TUFF_ARRAY_RESERVE(&uploads->steps, uploads->steps.count + 1)) return TUFF_ERROR_OUT_OF_MEMORY;
        uploads->queue = work->queue;
        work->step.is_staged = is_staged;
        if (!is_staged || uploads->end_batch - uploads->first_batch < GPU_MAX_BATCHES) return TUFF_OK;
        flush_deferred_copies(work);
        TUFF_TRY(wait_for_oldest_batch(device));
    }
}

static tuff_status free_some_ring(tuff_device *device) {
    gpu_uploads *uploads = device->uploads;
    if (uploads->end_batch > uploads->first_batch) return wait_for_oldest_batch(device);
    if (uploads->has_staged) return gpu_uploads_flush_locked(device);
    if (!uploads->holds) {
        gpu_ring_release(&uploads->ring, uploads->ring.head); // an upload failed after it had filled its part
        return TUFF_OK;
    }
    tuff_mutex_unlock(&device->submit_lock);
    tuff_os_sleep_ns(HOLD_WAIT_NS);
    tuff_mutex_lock(&device->submit_lock);
    return TUFF_OK;
}

// Opens a batch too, and takes the step's size from the ring, at `*bytes`.
static tuff_status make_room(upload *work, uint64_t alignment, char **bytes) {
    gpu_uploads *uploads = work->device->uploads;
    if (!uploads->staging.id) TUFF_TRY(create_staging(work->device));
    for (uint64_t offset = 0;;) {
        TUFF_TRY(open_batch(work, true));
        if (gpu_ring_take(&uploads->ring, work->step.size, alignment, &offset)) {
            gpu_place start = uploads->staging_place;
            work->step.from.memory = (gpu_place){start.buffer, start.offset + offset, start.address + offset};
            *bytes = (char *)uploads->staging.cpu + offset;
            return TUFF_OK;
        }
        flush_deferred_copies(work);
        TUFF_TRY(free_some_ring(work->device));
    }
}

static void add_step(upload *work) {
    tuff_device *device = work->device;
    gpu_uploads *uploads = device->uploads;
    gpu_queue *queue = work->queue;
    uint64_t value = atomic_load_explicit(&queue->reserved, memory_order_relaxed) + 1;
    atomic_store_explicit(&queue->reserved, value, memory_order_release);
    work->step.is_continued = work->ticket.value != 0;
    if (!work->step.is_continued) work->step.call = ++uploads->calls;
    work->ticket = (tuff_ticket){value, queue->name, TUFF_OK};
    uploads->steps.items[uploads->steps.count++] = work->step;
    uploads->batch_size += work->step.size;
    uploads->has_staged |= work->step.is_staged;
    device->counters.uploaded_bytes += work->step.size;

    if (queue != work->named && !work->skips_ahead) queue->needs[work->named->name] = work->named->reserved;
    for (size_t i = 0; i < GPU_QUEUE_COUNT; i++)
        if (!work->is_streaming || &device->queues[i] == work->named) device->queues[i].needs[queue->name] = value;
}

static tuff_status add_unstaged(upload *work) {
    TUFF_TRY(open_batch(work, false));
    add_step(work);
    return TUFF_OK;
}

// Lets other threads have their turn.
static void yield_lock(upload *work) {
    flush_deferred_copies(work);
    tuff_mutex_unlock(&work->device->submit_lock);
    tuff_mutex_lock(&work->device->submit_lock);
}

// Rows of the caller's bytes, which are part of a transfer of `total`.
typedef struct source_rows {
    const char *data;
    uint64_t size, pitch, count, total;
} source_rows;

static void copy_rows(char *to, const source_rows *from) {
    if (from->pitch == from->size)
        gpu_copy_bytes(to, from->data, from->count * from->size, from->total);
    else
        for (uint64_t i = 0; i < from->count; i++)
            memcpy(to + i * from->size, from->data + i * from->pitch, from->size);
}

// Other threads stage and submit meanwhile.
static tuff_status copy_without_lock(upload *work, char *to, const source_rows *from) {
    gpu_uploads *uploads = work->device->uploads;
    gpu_ring_hold hold = {uploads->ring.head - work->step.size, uploads->holds};
    uploads->holds = &hold;
    flush_deferred_copies(work);
    tuff_mutex_unlock(&work->device->submit_lock);
    copy_rows(to, from);
    tuff_mutex_lock(&work->device->submit_lock);
    tuff_status status = open_batch(work, true);
    gpu_ring_hold **link = &uploads->holds;
    while (*link != &hold) link = &(*link)->next;
    *link = hold.next;
    return status;
}

// Adds a step that reads the rows from the ring.
static tuff_status add_staged(upload *work, uint64_t alignment, source_rows from) {
    char *bytes;
    work->step.size = from.count * from.size;
    TUFF_TRY(make_room(work, alignment, &bytes));
    deferred_copies *later = work->later;
    if (work->step.size > LARGEST_LOCKED_COPY) {
        TUFF_TRY(copy_without_lock(work, bytes, &from));
    } else if (later && from.pitch == from.size) {
        later->copies[later->count++] = (small_copy){bytes, from.data, work->step.size};
        later->size += work->step.size;
        if (later->count == MAX_DEFERRED_COPIES) flush_deferred_copies(work);
    } else {
        copy_rows(bytes, &from);
    }
    add_step(work);
    return TUFF_OK;
}

static tuff_status stage_memory(upload *work, const char *data, uint64_t size) {
    gpu_place *to = &work->step.to.memory;
    for (uint64_t total = size;;) {
        uint64_t piece = TUFF_MIN(size, piece_size(work->device->uploads));
        TUFF_TRY(add_staged(work, piece < 1024 ? 16 : 64, (source_rows){data, piece, piece, 1, total}));
        size -= piece;
        if (!size) return TUFF_OK;
        data += piece;
        to->offset += piece;
        to->address += piece;
    }
}

static tuff_status upload_to_memory(upload *work, const tuff_upload_desc *desc) {
    tuff_device *device = work->device;
    gpu_range to, from;
    TUFF_TRY(gpu_range_cache_find(device, &work->recent, desc->to, desc->size, "the destination", &to));
    if (desc->size >= LARGE_COPY_SIZE) work->queue = device->queue_of[TUFF_QUEUE_TRANSFER];
    work->skips_ahead = desc->data && !work->ticket.value && to.allocation->created_after == device->cmds_submitted;
    to.allocation->created_after = UINT64_MAX;
    work->step.kind = GPU_STEP_COPY;
    work->step.to.memory = place_of(to, desc->to);
    if (desc->data) return stage_memory(work, desc->data, desc->size);
    TUFF_TRY(gpu_range_cache_find(device, &work->recent, desc->from, desc->size, "the source", &from));
    from.allocation->created_after = UINT64_MAX;
    work->step.size = desc->size;
    work->step.from.memory = place_of(from, desc->from);
    return add_unstaged(work);
}

// Whole slices where one fits a piece, else some rows of one.
static gpu_region cut_piece(const gpu_region *box, uint32_t slice, uint32_t slices, uint32_t row, uint32_t rows) {
    gpu_region piece = *box;
    uint32_t side = box->texture->format->block_height;
    piece.offset.y += (int32_t)(row * side);
    piece.extent.height = TUFF_MIN(rows * side, box->extent.height - row * side);
    if (box->texture->owner->desc.kind == TUFF_TEXTURE_3D) {
        piece.offset.z += (int32_t)slice;
        piece.extent.depth = slices;
    } else {
        piece.layers.baseArrayLayer += slice;
        piece.layers.layerCount = slices;
    }
    return piece;
}

static tuff_status stage_texture(upload *work, const gpu_region *box, const tuff_upload_desc *desc) {
    gpu_rows layout;
    TUFF_TRY(gpu_region_rows(box, desc->row_pitch, desc->queue, &layout));
    uint32_t most_rows = (uint32_t)TUFF_MAX(piece_size(work->device->uploads) / layout.row_size, 1u);
    const char *data = desc->data;
    work->step.kind = GPU_STEP_COPY_TO_TEXTURE;
    for (uint32_t slice = 0, row = 0; slice < layout.slices;) {
        uint32_t rows = TUFF_MIN(most_rows, layout.rows - row);
        uint32_t slices = TUFF_MIN(TUFF_MAX(most_rows / layout.rows, 1u), layout.slices - slice);
        uint64_t count = (uint64_t)rows * slices, first = (uint64_t)slice * layout.rows + row;
        work->step.to.box = cut_piece(box, slice, slices, row, rows);
        TUFF_TRY(
            add_staged(work, layout.block_size == 12 ? 48 : 16,
                       (source_rows){data + first * layout.pitch, layout.row_size, layout.pitch, count, layout.total}));
        row = (row + rows) % layout.rows;
        if (row == 0) slice += slices;
    }
    return TUFF_OK;
}

static tuff_status upload_to_texture(upload *work, const tuff_upload_desc *desc) {
    gpu_region box;
    TUFF_TRY(gpu_region_find(work->device, desc->to_texture, &box));
    if (desc->data) return stage_texture(work, &box, desc);
    if (desc->clear) {
        TUFF_TRY(gpu_region_check_clear(&box, desc->clear, desc->queue));
        work->step.kind = GPU_STEP_CLEAR;
        work->step.from.clear = *desc->clear;
    } else {
        TUFF_TRY(gpu_region_find(work->device, desc->from_texture, &work->step.from.box));
        TUFF_TRY(gpu_region_check_copy(&box, &work->step.from.box, desc->queue));
        work->step.kind = GPU_STEP_COPY_TEXTURE;
    }
    work->step.to.box = box;
    return add_unstaged(work);
}

static tuff_status check_upload(const tuff_upload_desc *desc) {
    if (desc->queue > TUFF_QUEUE_TRANSFER) return TUFF_FAIL(TUFF_ERROR_USAGE, "%d is no queue", desc->queue);
    int sources = !!desc->data + !!desc->from + !!desc->from_texture + !!desc->clear;
    if (!desc->to_texture && !desc->size && sources <= 1) return TUFF_OK;
    if (sources != 1 || (desc->to_texture ? desc->to || desc->from : desc->from_texture || desc->clear))
        return TUFF_FAIL(TUFF_ERROR_USAGE,
                         "an upload takes one destination and one source that suits it, and not NULL");
    if (desc->from && desc->from < tuff_size_add(desc->to, desc->size) &&
        desc->to < tuff_size_add(desc->from, desc->size))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "the source and the destination overlap");
    return TUFF_OK;
}

static tuff_status queue_upload(upload *work, const tuff_upload_desc *desc, const tuff_upload_desc *first) {
    TUFF_TRY(check_upload(desc));
    if (desc->queue != first->queue || desc->streaming != first->streaming)
        return TUFF_FAIL(TUFF_ERROR_USAGE, "it differs from the first in `queue` or `streaming`");
    work->named = work->queue = work->device->queue_of[desc->queue];
    work->is_streaming = desc->streaming;
    work->step.size = 0;
    if (desc->to_texture) return upload_to_texture(work, desc);
    return desc->size ? upload_to_memory(work, desc) : TUFF_OK;
}

static tuff_ticket upload_for(const char *call, tuff_device *device, const tuff_upload_desc *descs, uint64_t count) {
    tuff_status status =
        count && !descs ? TUFF_FAIL(TUFF_ERROR_USAGE, "the descriptor is NULL") : gpu_device_check(device);
    if (status != TUFF_OK) return gpu_ticket_refuse(device, call, status);
    deferred_copies later;
    later.count = later.size = 0;
    upload work = {.device = device, .later = count > 1 ? &later : NULL};
    gpu_pin pin;
    gpu_pin_hold(device, &pin);
    tuff_mutex_lock(&device->submit_lock);
    for (uint64_t i = 0; i < count && status == TUFF_OK; i++) {
        status = queue_upload(&work, &descs[i], descs);
        if (status != TUFF_OK && count > 1) tuff_error_set(status, "upload %" PRIu64 ": %s", i, tuff_last_error());
        if (i % MAX_DEFERRED_COPIES == MAX_DEFERRED_COPIES - 1) yield_lock(&work);
    }
    flush_deferred_copies(&work);
    work.later = NULL;
    bool is_full = device->uploads->batch_size >= piece_size(device->uploads);
    tuff_mutex_unlock(&device->submit_lock);
    gpu_pin_release(device, &pin);
    if (is_full) gpu_uploads_try_flush(device);
    return status == TUFF_OK ? work.ticket : gpu_ticket_refuse(device, call, status);
}

tuff_ticket tuff_upload_many(tuff_device *device, const tuff_upload_desc *descs, uint64_t count) {
    return upload_for(__func__, device, descs, count);
}

tuff_ticket tuff_upload_with(tuff_device *device, const tuff_upload_desc *desc) {
    return upload_for(__func__, device, desc, 1);
}

tuff_ticket tuff_upload(tuff_device *device, tuff_address to, const void *data, uint64_t size) {
    return upload_for(__func__, device, &(tuff_upload_desc){.to = to, .size = size, .data = data}, 1);
}

tuff_ticket tuff_upload_texture(tuff_device *device, const tuff_texture_region *to, const void *data,
                                uint64_t row_pitch) {
    const tuff_texture_region none = {0};
    return upload_for(__func__, device,
                      &(tuff_upload_desc){.to_texture = to ? to : &none, .data = data, .row_pitch = row_pitch}, 1);
}

tuff_status gpu_uploads_add_image(tuff_device *device, const gpu_texture *texture) {
    gpu_queue *queue = device->queue_of[TUFF_QUEUE_GRAPHICS];
    upload work = {.device = device,
                   .named = queue,
                   .queue = queue,
                   .step = {.kind = GPU_STEP_NEW_IMAGE, .to.box.texture = texture}};
    tuff_mutex_lock(&device->submit_lock);
    tuff_status status = add_unstaged(&work);
    tuff_mutex_unlock(&device->submit_lock);
    return status;
}

// Other threads' steps may lie between those of one call.
static bool cancel_call(gpu_step *steps, size_t last) {
    uint32_t call = steps[last].call;
    size_t first = last;
    while (steps[first].call != call || steps[first].is_continued)
        if (first-- == 0) return false;
    if (steps[first].kind == GPU_STEP_NEW_IMAGE) return false;
    for (size_t i = first; i <= last; i++)
        if (steps[i].call == call) steps[i].kind = GPU_STEP_CANCELLED;
    return true;
}

bool tuff_upload_cancel(tuff_device *device, tuff_ticket *ticket) {
    if (!gpu_device_is_usable(device) || !ticket || ticket->status != TUFF_OK || ticket->queue > TUFF_QUEUE_TRANSFER)
        return false;
    gpu_uploads *uploads = device->uploads;
    gpu_queue *queue = device->queue_of[ticket->queue];
    tuff_mutex_lock(&device->submit_lock);
    uint64_t index = ticket->value - queue->submitted - 1;
    bool is_dropped =
        queue == uploads->queue && index < uploads->steps.count && cancel_call(uploads->steps.items, index);
    tuff_mutex_unlock(&device->submit_lock);
    if (is_dropped) ticket->status = TUFF_CANCELLED;
    return is_dropped;
}
