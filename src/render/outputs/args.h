// The arguments of the shaders that write AOVs.
#ifndef TUFF_RENDER_OUTPUTS_ARGS_H
#define TUFF_RENDER_OUTPUTS_ARGS_H

#include "render/shared/batch.h"

// The same as tuff_aov.
#define AOV_DEPTH 0u
#define AOV_NORMAL 1u
#define AOV_INSTANCE 2u
#define AOV_MATERIAL 3u
#define AOV_ALBEDO 4u
#define AOV_POSITION 5u
#define AOV_CAMERA_NORMAL 6u
#define AOV_METALLIC_ROUGHNESS 7u
#define AOV_UV 8u
#define AOV_TRIANGLE 9u
#define AOV_BARYCENTRIC 10u
#define AOV_OBJECT_POSITION 11u
#define AOV_SEGMENT 12u
#define AOV_FLOW 13u
#define AOV_DEPTH_BUFFER 14u
#define AOV_COUNT 15u

// From this bit of the VARIANT on, a bit for each AOV that is written.
#define AOV_VARIANT_SHIFT 17u

// Those that cost so little that the shading kernel writes them too.
#define CHEAP_AOVS (1u << AOV_DEPTH | 1u << AOV_INSTANCE | 1u << AOV_MATERIAL | 1u << AOV_SEGMENT)

SHARED_STRUCT(gpu_aov_targets) {
    Words pixels[AOV_COUNT]; // of the batch's first view
    // As the last request had them, for flow. Later views and instances had no place in it.
    Views previous_views;
    Instances previous_instances;
    uint previous_view_count, previous_instance_count;
    uint channel_counts; // two bits for each AOV
    uint unused[3];
};

SHARED_STRUCT(gpu_aov_args) {
    gpu_batch batch;
    Fragments visibility;
    gpu_aov_targets aovs;
    uint wipes, unused[3];
};

// Drops the alpha of four-byte or four-float pixels.
SHARED_STRUCT(gpu_drop_alpha_args) {
    ReadWords source;
    Words target;
    uint pixel_count, unused;
};

#endif
