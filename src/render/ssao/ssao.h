// Screen-space ambient occlusion.
#ifndef TUFF_RENDER_SSAO_SSAO_H
#define TUFF_RENDER_SSAO_SSAO_H

#include "render/frame.h"

typedef struct ssao_pass {
    scratch noisy, smoothed;
} ssao_pass;

// Works from each view's first sample. The result serves the batches of the views' later samples too. Each call's last
// kernel overlaps what follows it: see record_overlap.
void ssao_begin(const frame *f, ssao_pass *pass, const batch *b, gpu_tile_list listed, tuff_address visibility);
tuff_address ssao_finish(const frame *f, ssao_pass *pass, const batch *b, gpu_tile_list listed);

#endif
