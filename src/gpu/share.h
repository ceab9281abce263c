// Timelines of the caller's own.
#ifndef TUFF_SRC_GPU_SHARE_H
#define TUFF_SRC_GPU_SHARE_H

#include "gpu/object.h"

typedef struct gpu_timeline {
    gpu_object object;
    VkSemaphore handle;
    bool is_exportable;
} gpu_timeline;

void gpu_timeline_destroy(tuff_device *device, gpu_object *object);

#endif
