// The arguments of the SSAO kernels.
#ifndef TUFF_RENDER_SSAO_ARGS_H
#define TUFF_RENDER_SSAO_ARGS_H

#include "render/shared/batch.h"

SHARED_STRUCT(gpu_ssao_args) {
    gpu_batch batch;
    gpu_tile_list listed;
    Fragments visibility;
    Vec2s noisy, smoothed;
};

#endif
