#include "render/slices.h"

#include <stdlib.h>

static int compare_y(const void *first, const void *second) {
    double a = ((const sample_offset *)first)->y, b = ((const sample_offset *)second)->y;
    return (a > b) - (a < b);
}

static double wrapped(double offset) {
    return offset - floor(offset + 0.5);
}

// Steps of the golden ratio spread evenly for any count; their ranks then give each sample its own row.
void sample_pattern(sample_offset *offsets, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        double from_middle = i - 0.5 * (count - 1);
        offsets[i] = (sample_offset){from_middle / count, wrapped(from_middle * 0.6180339887498949)};
    }
    qsort(offsets, count, sizeof *offsets, compare_y);
    for (uint32_t i = 0; i < count; i++) offsets[i].y = (i - 0.5 * (count - 1)) / count;
}

// Roberts' sequence, which is the golden ratio's in two dimensions.
void sample_pattern_shift(sample_offset *offsets, uint32_t count, uint64_t step) {
    for (uint32_t i = 0; i < count; i++)
        offsets[i] = (sample_offset){wrapped(offsets[i].x + (double)step * 0.7548776662466927),
                                     wrapped(offsets[i].y + (double)step * 0.5698402909980532)};
}

// Half a millionth of the world's diagonal from the eye, along the most slanted ray of the image.
static double near_plane(const view *seen, const uvec2 size) {
    const tuff_pinhole *p = &seen->pinhole;
    if (p->orthographic) return 0;
    double extent = box3d_diagonal(&seen->world.box);
    if (extent == 0 && !box3d_is_empty(&seen->world.box))
        extent = vec3d_length(vec3d_sub(seen->world.box.min, vec3d_load(p->eye)));
    vec3d corner = {fmax(fabs(p->cx), fabs(size[0] - p->cx)) / p->fx, fmax(fabs(p->cy), fabs(size[1] - p->cy)) / p->fy,
                    1};
    return fmax(0.5e-6 * extent / vec3d_length(corner), 1e-30);
}

gpu_slice slice_of(const view *seen, const uvec2 size, sample_offset offset) {
    const tuff_pinhole *p = &seen->pinhole;
    gpu_slice slice = {.focal = {(float)p->fx, (float)p->fy},
                       .center = {(float)(p->cx - offset.x), (float)(p->cy - offset.y)},
                       .near = (float)near_plane(seen, size),
                       .first_draw = seen->world.first_draw,
                       .draw_count = seen->world.draw_count,
                       .meshlet_count = seen->world.meshlet_count,
                       .orthographic = p->orthographic};
    const double *axes[3] = {p->right, p->down, p->forward};
    vec3d_store_floats(slice.eye, vec3d_load(p->eye));
    for (size_t i = 0; i < 3; i++) {
        vec3d_store_floats(slice.rows[i], vec3d_load(axes[i]));
        slice.rows[i][3] = (float)-vec3d_dot(vec3d_load_floats(slice.rows[i]), vec3d_load(p->eye));
    }
    return slice;
}

// Equal bits are what counts: they give the same picture.
bool slices_are_equal(const gpu_slice *a, const gpu_slice *b, size_t count) {
    return count == 0 || memcmp((const char *)a, (const char *)b, count * sizeof *a) == 0;
}

void view_depths(const view *seen, double *nearest, double *farthest) {
    *nearest = INFINITY;
    *farthest = 0;
    for (unsigned i = 0; i < 8 && !box3d_is_empty(&seen->world.box); i++) {
        vec3d corner = vec3d_sub(box3d_corner(&seen->world.box, i), vec3d_load(seen->pinhole.eye));
        double depth = vec3d_dot(corner, vec3d_load(seen->pinhole.forward));
        *nearest = fmin(*nearest, depth);
        *farthest = fmax(*farthest, depth);
    }
    *nearest = fmin(fmax(*nearest, 0), *farthest);
}

batch batch_of(frame *f, const gpu_slice *slices, uint32_t count, const uvec2 size) {
    return (batch){.gpu = {.scene = f->tables,
                           .slices = tuff_cmd_args(f->rec->cmd, slices, count * sizeof *slices),
                           .size = {size[0], size[1]},
                           .slice_count = count,
                           .samples = 1,
                           .footprint = 1},
                   .slices = slices};
}
