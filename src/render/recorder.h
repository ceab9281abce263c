// What passes record with: a command list, pipelines built on first use, and scratch memory that grows on demand.
#ifndef TUFF_RENDER_RECORDER_H
#define TUFF_RENDER_RECORDER_H

#include "base/array.h"
#include "render/profile.h"
#include "render/shared/language.h"

typedef struct kernel {
    const char *name;
    tuff_shader shader;
    tuff_shader cpu_shader; // may be empty; the same compiled with ON_CPU, for shared/scalarize.glsl
} kernel;

#define KERNEL(title, file) {.name = (title), .shader = TUFF_SHADER(file##_comp_spv)}
#define SCALARIZED_KERNEL(title, file) {(title), TUFF_SHADER(file##_comp_spv), TUFF_SHADER(file##_cpu_comp_spv)}

// Working memory that a pass keeps in its state. All zero is none. It must stay at its address, because the recorder
// frees it.
typedef struct scratch {
    tuff_memory memory;
    uint64_t zeroed_size; // for its pass to note how much of it is known to be zero; new memory resets that
    struct scratch *next;
    bool is_listed;
} scratch;

typedef struct cached_pipeline {
    const void *source;
    uint64_t variant;
    tuff_pipeline pipeline;
} cached_pipeline;

// How far a request has come, in samples.
typedef struct progress {
    tuff_progress_fn *report; // may be NULL
    void *user;
    double total, recorded, sent;
} progress;

// The first failure discards the list and makes later calls do nothing, so passes need not check each step.
typedef struct recorder {
    tuff_device *device;
    tuff_cmd *cmd;
    tuff_status status;
    // A list that meets a pipeline which is not built yet can become a warm-up: it is discarded, but recording goes on,
    // so that all the pipelines it needs are built side by side.
    bool may_warm_up, is_warm_up;
    bool on_cpu;                      // the device is a processor, where budgets are smaller
    bool on_lavapipe;                 // whose texture filters have faults that shaders work round
    bool overlaps_next, owes_barrier; // see record_overlap
    tuff_ticket flushed;
    uint64_t unsent_work;
    progress progress;
    profile *timed; // NULL unless the request is profiled
    TUFF_ARRAY(cached_pipeline) pipelines;
    scratch *scratches;
} recorder;

void recorder_free(recorder *rec);

void recorder_begin(recorder *rec);

// Submits the list, unless recording failed. `ticket` may be NULL.
tuff_status recorder_submit(recorder *rec, tuff_ticket *ticket);

// Submits the list so far, sets `flushed` and begins another. Addresses from record_args do not carry over. Only for
// a progress function does it wait, for the part before that one, and the function may then cancel.
void recorder_flush(recorder *rec);

// Announces work, in units of about one shaded sample, and flushes first if the list would grow too long with it.
// Drivers reset a GPU that spends two seconds on one submission.
void recorder_expect(recorder *rec, uint64_t work);

// Frees all scratch memory. A pass that relies on contents notices by the memory's id.
void recorder_trim(recorder *rec);

// Takes a failure whose message is already set. True while all is well.
bool recorder_check(recorder *rec, tuff_status status);

// The same for a call that returned a handle or an address.
bool recorder_check_made(recorder *rec, uint64_t id);

// Replaces memory that is too small, and loses its contents.
tuff_status memory_reserve(tuff_device *device, tuff_memory *memory, const char *name, uint64_t size,
                           tuff_memory_kind kind);

// A multiple of 16 bytes, whose contents last until a larger size is asked for.
tuff_address scratch_reserve(recorder *rec, scratch *space, const char *name, uint64_t size);

// A copy of a pass's arguments that lasts as long as the list, aligned for KERNEL_ARGS.
tuff_address record_args(recorder *rec, const void *args, size_t size);
#define RECORD_ARGS(rec, args) record_args(rec, &(args), sizeof(args))

// These dispatch the pipeline that is set, with no barrier after it.
void record_launch(recorder *rec, tuff_address args, const uvec3 groups);
void record_indirect_launch(recorder *rec, tuff_address args, tuff_address groups);

// `source` and `variant` identify the pipeline. The variant's low word becomes the shaders' VARIANT.
void record_graphics_pipeline(recorder *rec, const void *source, uint64_t variant, tuff_graphics_desc desc);
void record_compute_pipeline(recorder *rec, const kernel *code, uint32_t variant);

// Later transfers and kernels see what earlier ones wrote.
void record_barrier(recorder *rec);

// These zero or copy whole 16-byte words, with no barrier after it. A transfer would make the GPU change engines, which
// takes longer.
void record_clear(recorder *rec, tuff_address target, uint64_t size);
void record_copy(recorder *rec, tuff_address target, tuff_address source, uint64_t size);

// Names the commands since the last lap, in a profile. The calls below do it for their kernels.
void record_lap(recorder *rec, const char *name);

// Each of these sets the pipeline, dispatches, and ends with a barrier.
void record_dispatch(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, const uvec3 groups);
void record_groups(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, uint32_t groups);
void record_indirect(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, tuff_address groups);
void record_row(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, uint64_t threads);
void record_pixels(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, const uvec2 size,
                   uint32_t slices);

// The next of those leaves out its barrier, except in a profile, and so runs beside what follows it. record_join adds
// the barrier if no other has come since. A barrier costs as much as a small frame's kernel.
void record_overlap(recorder *rec);
void record_join(recorder *rec);

// record_row without the barrier or the lap, for a kernel that may overlap what follows it.
void record_row_overlapped(recorder *rec, const kernel *code, uint32_t variant, tuff_address args, uint64_t threads);

// The groups that a kernel with FOR_EACH_THREAD needs.
uint32_t row_groups(uint64_t threads);

#endif
