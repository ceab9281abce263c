// Where a pixel's layers are kept.
#ifndef TUFF_RENDER_LAYERS_GLSL
#define TUFF_RENDER_LAYERS_GLSL

#include "render/shared/math.glsl"

uint layer_index(gpu_batch batch, gpu_layers layers, uint plane, uint slice, uvec2 pixel) {
    return pixel_index(uvec2(batch.size.x, layers.row_count), plane * batch.slice_count + slice,
                       pixel - uvec2(0, layers.first_row));
}

#endif
