// Sharing memory and timelines with CUDA and other APIs through file descriptors (TUFF_FEATURE_EXPORT). Match the
// device by tuff_adapter_info's `uuid`. A descriptor is the caller's, to close or to hand to an importer.
#ifndef TUFF_GPU_SHARE_H
#define TUFF_GPU_SHARE_H

#include <tuff/gpu/commands.h>

typedef struct tuff_exported_memory {
    int fd;          // an opaque one, of a dedicated allocation (CUDA_EXTERNAL_MEMORY_DEDICATED)
    uint64_t size;   // of all that it names
    uint64_t offset; // of the memory in that
} tuff_exported_memory;

// For memory that was created `exportable`.
TUFF_API tuff_status tuff_memory_export(tuff_device *device, tuff_memory memory, tuff_exported_memory *exported);

// A counter that starts at zero and only rises, which lists, the host and other APIs signal and wait for.
typedef struct tuff_timeline {
    uint64_t id;
} tuff_timeline;

typedef struct tuff_timeline_desc {
    const char *name;
    bool exportable; // lavapipe cannot export timelines
} tuff_timeline_desc;

TUFF_API tuff_timeline tuff_timeline_create(tuff_device *device, const tuff_timeline_desc *desc);
TUFF_API tuff_status tuff_timeline_destroy(tuff_device *device, tuff_timeline timeline);
TUFF_API tuff_status tuff_timeline_export(tuff_device *device, tuff_timeline timeline, int *fd);

// From the host. A signal must raise the value, and stay below those that submitted lists have yet to signal.
TUFF_API tuff_status tuff_timeline_signal(tuff_device *device, tuff_timeline timeline, uint64_t value);
TUFF_API tuff_status tuff_timeline_wait(tuff_device *device, tuff_timeline timeline, uint64_t value,
                                        uint64_t timeout_ns);

// The whole list waits, which holds up its queue; and it signals when it has finished. Up to 8 of each in a list that
// is submitted once.
TUFF_API void tuff_cmd_wait_timeline(tuff_cmd *cmd, tuff_timeline timeline, uint64_t value);
TUFF_API void tuff_cmd_signal_timeline(tuff_cmd *cmd, tuff_timeline timeline, uint64_t value);

#endif
