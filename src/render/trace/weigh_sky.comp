#version 460
// The weight of each cell of the environment: the light of all the texels that filtering can reach from it. With
// VARIANT 1 the sums are there, and most of the mean is taken off, since materials find even light better (Karlik et
// al. 2019).
#include "render/trace/distribution.glsl"

KERNEL_ARGS(gpu_weigh_args);
layout(local_size_x = GROUP_SIZE) in;

void main() {
    ivec2 size = ivec2(args.environment.size);
    vec2 texels = vec2(size) / vec2(args.sky.size);
    FOR_EACH_THREAD(i, args.sky.cells.count) {
        if (any(greaterThanEqual(cell_of_index(i), args.sky.size))) continue;
        vec2 cell = vec2(cell_of_index(i));
        uint place = weight_place(args.sky.cells, i);
        float sine = sin((cell.y + 0.5) / float(args.sky.size.y) * PI);
        if (VARIANT == 1u) {
            float weight = Floats(args.sky.cells.nodes).at[place];
            float even =
                sum_of(args.sky.cells.nodes.at[0]) * sine * (0.5 * PI) / float(args.sky.size.x * args.sky.size.y);
            Floats(args.sky.cells.nodes).at[place] = max(weight - even, 0.1 * weight);
            continue;
        }
        ivec2 first = ivec2(floor(cell * texels - 0.5)), last = ivec2(ceil((cell + 1.0) * texels - 0.5));
        float sum = 0.0;
        for (int y = first.y; y <= last.y; y++)
            for (int x = first.x; x <= last.x; x++)
                sum +=
                    luminance(args.environment.pixels.at[clamp(y, 0, size.y - 1) * size.x + (x + size.x) % size.x].rgb);
        vec2 spanned = vec2(last - first + 1);
        Floats(args.sky.cells.nodes).at[place] = sum / (spanned.x * spanned.y * args.environment.cube_scale) * sine;
    }
}
