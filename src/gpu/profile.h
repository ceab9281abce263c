// What goes to Tracy when it is built in.
#ifndef TUFF_SRC_GPU_PROFILE_H
#define TUFF_SRC_GPU_PROFILE_H

#include <tuff/gpu.h>

static inline void gpu_profile_backlog(uint64_t backlog) {
    (void)backlog;
}

#endif
