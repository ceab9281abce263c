// The arguments of the shaders that light rasterised surfaces.
#ifndef TUFF_RENDER_SHADE_ARGS_H
#define TUFF_RENDER_SHADE_ARGS_H

#include "render/outputs/args.h"
#include "render/shadow/args.h"

#define LIGHT_TILE 16u

SHARED_STRUCT(gpu_lighting) {
    gpu_shadow_maps shadows;
    ReadWords light_tiles; // for each tile of each view, a bit for each light; null when lights are few
    ReadVec2s ssao;        // for each pixel of each view, its ambient visibility and its depth; may be null
    uint tile_words, unused;
};

// In the shading kernel's VARIANT, beside the features and the AOVs.
#define SHADE_FINISHES (1u << 14)
#define SHADE_MULTISAMPLES (1u << 15) // see parts.glsl
#define SHADE_ONE_SAMPLE (1u << 16)
#define SHADE_LISTED (1u << 31) // in the place of an AOV that is not cheap

#define BACKGROUND_TILES 4u // side by side, for a group of background.comp

SHARED_STRUCT(gpu_shade_args) {
    gpu_batch batch;
    gpu_output to;
    gpu_lighting lighting;
    Fragments visibility;
    Vec4s colors; // for each sample of the pixels that are not finished
    gpu_aov_targets aovs;
    gpu_layers layers;
    gpu_blur backdrop; // the opaque colours, where layers refract
    gpu_tile_list listed;
    uint group_width_log2, group_height;
    uint wipes, unused; // it leaves the fragments zero
};

SHARED_STRUCT(gpu_light_tile_args) {
    gpu_batch batch;
    Words tiles;
    uint tile_words, first_view;
};

SHARED_STRUCT(gpu_allot_layers_args) {
    gpu_batch batch;
    gpu_layers layers;
    ReadWords raster_groups; // small, coarse and tiles, as counting had them
    uint strip_count, unused;
};

#define FORWARD_MASKED (1u << 31) // in the VARIANT, beside the features
SHARED_STRUCT(gpu_forward_args) {
    uint slice, draw;
    uint multisamples; // which offsets the samples by itself
    uint unused;
};

// In the VARIANT.
#define UNPACK_MULTISAMPLES 1u
#define UNPACK_DEPTHS 2u // which only layers and temporal requests read
SHARED_STRUCT(gpu_unpack_args) {
    gpu_batch batch;
    Fragments visibility;
    Vec4s colors;
    uint first_slice, color_texture, depth_texture, unused;
};

#endif
