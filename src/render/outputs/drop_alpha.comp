#version 460
// One thread a word of the result: packs RGBA pixels as RGB. VARIANT is their OUTPUT_ format.
#include "render/outputs/args.h"
#include "render/shared/math.glsl"

KERNEL_ARGS(gpu_drop_alpha_args);
layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint byte_count = 3u * args.pixel_count;
    FOR_EACH_THREAD(i, VARIANT == OUTPUT_LINEAR ? byte_count : divide_up(byte_count, 4u)) {
        if (VARIANT == OUTPUT_LINEAR) {
            args.target.at[i] = args.source.at[i + i / 3u];
            continue;
        }
        uint pixel = i + i / 3u, shift = i % 3u * 8u;
        uint word = (args.source.at[pixel] & 0xffffffu) >> shift |
                    args.source.at[min(pixel + 1u, args.pixel_count - 1u)] << 24u - shift;
        // What follows the last pixel is not ours.
        uint bytes = byte_count - 4u * i;
        args.target.at[i] = bytes < 4u ? bitfieldInsert(args.target.at[i], word, 0, int(8u * bytes)) : word;
    }
}
