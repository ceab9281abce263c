#include "render/raster/raster.h"

#include "base/sizes.h"
#include "coarse.comp.h"
#include "render/raster/hardware.h"
#include "small.comp.h"
#include "tiles.comp.h"

static const kernel small_kernel = KERNEL("small triangles", small);
static const kernel coarse_kernel = KERNEL("clip and queue", coarse);
static const kernel tiles_kernel = KERNEL("large triangles", tiles);

enum {
    // The queue of large triangles has a place for every few samples, within these bounds.
    SAMPLES_A_LARGE_TRIANGLE = 8,
    MIN_LARGE_TRIANGLES = 1 << 20,
    MAX_LARGE_TRIANGLES = 1 << 22,
    COUNTERS_CLEARED_TOGETHER = 32,
    TRACKED_MESHLET_PIXELS = 256,
    UNLAYERED = CLASS_OPAQUE | CLASS_MASKED,
    ALL_CLASSES = UNLAYERED | CLASS_LAYERED,
};

// One pass over a batch.
typedef struct drawing {
    const frame *f;
    raster_pass *pass;
    const batch *b;
    gpu_raster_args args;
    uint32_t target;
    slice_layout layout;
    uint32_t sampling; // the RASTER_SAMPLING bits
} drawing;

void raster_pass_free(tuff_device *device, raster_pass *pass) {
    cull_pass_free(device, &pass->cull);
}

void raster_begin(raster_pass *pass) {
    pass->counters_left = 0;
}

void raster_track_occupancy(const frame *f, raster_pass *pass, batch *b) {
    // Only the compute rasteriser's triangles mark cells, and where they are many that costs more than it saves.
    if (f->rasteriser != RASTERISER_COMPUTE || f->views.has_lenses || (f->scene->usage.shapes & SHAPES_WITHOUT_AREA) ||
        f->request->no_culling || (uint64_t)b->round->most_meshlets * TRACKED_MESHLET_PIXELS > batch_pixels(b))
        return;
    uint64_t size = (uint64_t)b->round->view_count * OCCUPANCY_SIDE * sizeof(uint32_t);
    b->gpu.occupancy = scratch_reserve(f->rec, &pass->occupancy, "occupied cells", size);
    b->gpu.cell_shift = MIN_CELL_SHIFT;
    while (OCCUPANCY_SIDE << b->gpu.cell_shift < TUFF_MAX(b->gpu.size[0], b->gpu.size[1])) b->gpu.cell_shift++;
    record_clear(f->rec, b->gpu.occupancy, size);
}

// True if it clears, with no barrier after it.
static bool have_counters_ready(recorder *rec, raster_pass *pass) {
    if (pass->counters_left > 0) return false;
    uint64_t size = COUNTERS_CLEARED_TOGETHER * sizeof(gpu_queue_counters);
    record_clear(rec, scratch_reserve(rec, &pass->counters, "queue counters", size), size);
    pass->counters_left = COUNTERS_CLEARED_TOGETHER;
    return true;
}

static tuff_address latest_counters(const raster_pass *pass) {
    return pass->counters.memory.gpu + pass->counters_left * sizeof(gpu_queue_counters);
}

static uint64_t most_meshlets(const batch *b, const gpu_raster_args *args) {
    return (uint64_t)args->drawn_count * b->round->most_meshlets;
}

// The queues of draws and meshlets have room for all there are, so they cannot fill up.
static void reserve_queues(recorder *rec, raster_pass *pass, const batch *b, gpu_raster_args *args) {
    uint64_t draws = (uint64_t)args->drawn_count * b->round->most_draws, meshlets = most_meshlets(b, args);
    uint64_t large =
        TUFF_MIN(TUFF_MAX(batch_samples(b) / SAMPLES_A_LARGE_TRIANGLE, MIN_LARGE_TRIANGLES), MAX_LARGE_TRIANGLES);
    args->large_capacity = (uint32_t)TUFF_MIN(meshlets * TUFF_MESHLET_ELEMENTS, large);
    args->visible_draws = scratch_reserve(rec, &pass->visible_draws, "visible draws", draws * sizeof(gpu_visible_draw));
    args->draw_starts = scratch_reserve(rec, &pass->draw_starts, "starts of visible draws", draws * sizeof(uint32_t));
    args->visible_meshlets =
        scratch_reserve(rec, &pass->visible_meshlets, "visible meshlets", meshlets * sizeof(gpu_visible_meshlet));
    args->coarse_meshlets =
        scratch_reserve(rec, &pass->coarse_meshlets, "coarse meshlets", meshlets * sizeof(uint32_t));
    args->large_triangles = scratch_reserve(rec, &pass->large_triangles, "large triangles",
                                            args->large_capacity * sizeof(gpu_large_triangle));
    args->mesh_groups = scratch_reserve(rec, &pass->mesh_groups, "mesh draw counts",
                                        MAX_WORLD_MESHLETS / LAVAPIPE_MESH_CHUNK * sizeof(uvec3));
}

static void draw_classes(const drawing *d, uint32_t classes, bool reads_alpha) {
    const frame *f = d->f;
    recorder *rec = f->rec;
    gpu_raster_args args = d->args;
    args.classes &= classes;
    if (!(args.classes & f->scene->usage.flags)) return;
    uint32_t features =
        frame_features(f) & ((d->target == TARGET_SHADOW ? 0 : FEATURE_LENSES) | (reads_alpha ? MAP_FEATURES : 0));
    uint32_t variant = d->target | d->sampling | features | (reads_alpha ? RASTER_READS_ALPHA : 0);
    d->pass->is_clearing = false; // each rasteriser has a barrier before it writes
    if (f->rasteriser == RASTERISER_VERTEX) {
        hardware_draw_vertices(f, d->b, &d->layout, &args, variant);
        return;
    }
    bool reuses_queues = d->target == TARGET_LAYERS;
    if (!reuses_queues && have_counters_ready(rec, d->pass)) record_barrier(rec);
    d->pass->counters_left -= !reuses_queues;
    args.counters = latest_counters(d->pass);
    tuff_address on_gpu = RECORD_ARGS(rec, args);
    if (!reuses_queues) cull_record(rec, variant, &args, on_gpu);

    // The sizes of the small, coarse and tiles dispatches follow each other.
    tuff_address groups = reuses_queues ? args.layers.counters + offsetof(gpu_layer_counters, windows) +
                                              args.layers.window * sizeof(gpu_window_groups)
                                        : args.counters + offsetof(gpu_queue_counters, small_groups);
    if (f->rasteriser == RASTERISER_MESH) {
        hardware_draw_meshlets(rec, &args, on_gpu, variant, most_meshlets(d->b, &args));
        if (args.shapes & f->scene->usage.shapes & SHAPES_WITHOUT_AREA)
            record_indirect(rec, &coarse_kernel, variant, on_gpu, groups + sizeof(uvec4));
        return;
    }
    const kernel *const kernels[] = {&small_kernel, &coarse_kernel, &tiles_kernel};
    uint32_t marking = args.batch.occupancy && !reuses_queues ? RASTER_MARKS_CELLS : 0;
    for (size_t i = 0; i < TUFF_COUNT(kernels); i++) {
        record_compute_pipeline(rec, kernels[i], kernels[i] == &tiles_kernel ? variant : variant | marking);
        record_indirect_launch(rec, on_gpu, groups + i * sizeof(uvec4));
        if (reuses_queues && i + 1 < TUFF_COUNT(kernels)) continue;
        record_barrier(rec);
        record_lap(rec, reuses_queues ? "store layers" : kernels[i]->name);
    }
}

// Opaque materials go first and by themselves, so that they do not pay for reading alpha. Nor do layers,
// whose alpha is read when they are blended.
static void draw_phase(const drawing *d) {
    draw_classes(d, CLASS_OPAQUE, false);
    draw_classes(d, ~CLASS_OPAQUE, d->target < TARGET_LAYER_COUNTS);
}

static void choose_drawn_slices(drawing *d) {
    const batch *b = d->b;
    d->args.first_center = b->round->view_count * b->gpu.samples;
    d->args.drawn_count = b->gpu.slice_count;
    if (d->f->rasteriser != RASTERISER_COMPUTE || d->target == TARGET_SHADOW || b->gpu.samples != MULTISAMPLES ||
        !request_has_standard_samples(d->f->request))
        return;
    d->sampling = RASTER_MULTISAMPLES | (b->gpu.slice_count > d->args.first_center ? RASTER_CENTERS : 0);
    d->args.first_drawn = d->args.first_center;
    d->args.drawn_count = b->round->view_count;
}

static void draw(drawing d) {
    const frame *f = d.f;
    gpu_raster_args *args = &d.args;
    if (!(args->shapes & f->scene->usage.shapes) || !(args->classes & f->scene->usage.flags) ||
        d.b->round->meshlets == 0)
        return;
    bool is_layered = d.target >= TARGET_LAYER_COUNTS, has_queues = f->rasteriser != RASTERISER_VERTEX;
    args->batch = d.b->gpu;
    args->max_draws = d.b->round->most_draws;
    choose_drawn_slices(&d);
    args->two_sided_flags = MATERIAL_DOUBLE_SIDED | (is_layered ? MATERIAL_VOLUME : 0);
    args->key_stride = d.target == TARGET_SHADOW ? 1 : 2;
    args->band_count = has_queues && !is_layered ? cull_band_count(f, d.b, args->drawn_count) : 1;
    args->phase = args->band_count > 1 ? PHASE_BAND : f->request->no_culling ? PHASE_UNCULLED : PHASE_ALL;
    if (has_queues) reserve_queues(f->rec, d.pass, d.b, args);
    if (args->band_count > 1) cull_choose_splits(f->rec, &d.pass->cull, args);
    for (; args->band < args->band_count; args->band++) {
        if (args->band > 0) cull_build_hiz(f->rec, &d.pass->cull, d.sampling, args);
        draw_phase(&d);
    }
    args->phase = PHASE_IDS;
    if (!has_queues && d.target == TARGET_VISIBILITY && !d.layout.takes_first_depths) draw_phase(&d);
}

// One barrier serves the making of the slices, and the clearing of the counters and of whatever came before.
static void finish_clearing(const frame *f, raster_pass *pass) {
    if (f->rasteriser != RASTERISER_VERTEX) have_counters_ready(f->rec, pass);
    record_barrier(f->rec);
    record_lap(f->rec, "clear");
}

// Culling does not touch the target, and so hides the time that this takes.
static void clear(const frame *f, raster_pass *pass, const batch *b, tuff_address fragments) {
    finish_clearing(f, pass);
    pass->is_clearing = !pass->is_clear;
    pass->is_clear = false;
    if (pass->is_clearing) record_clear(f->rec, fragments, batch_samples(b) * sizeof(uvec2));
}

static void draw_cleared(drawing d) {
    draw(d);
    if (d.pass->is_clearing) record_barrier(d.f->rec);
    d.pass->is_clearing = false;
}

static void draw_visibility(const frame *f, raster_pass *pass, const batch *b, gpu_raster_args args) {
    draw_cleared((drawing){f, pass, b, args, .target = TARGET_VISIBILITY});
}

void raster_first_depths(const frame *f, raster_pass *pass, const batch *b, tuff_address fragments) {
    clear(f, pass, b, fragments);
    gpu_raster_args args = {.target = fragments, .classes = UNLAYERED, .shapes = SHAPES_WITH_AREA};
    draw_cleared((drawing){f, pass, b, args, TARGET_VISIBILITY, .layout = {.takes_first_depths = true}});
}

void raster_opaque(const frame *f, raster_pass *pass, const batch *b, tuff_address fragments, uint32_t shapes) {
    if (shapes & SHAPES_WITH_AREA) clear(f, pass, b, fragments);
    draw_visibility(f, pass, b, (gpu_raster_args){.target = fragments, .classes = UNLAYERED, .shapes = shapes});
}

void raster_surfaces(const frame *f, raster_pass *pass, const batch *b, tuff_address fragments) {
    clear(f, pass, b, fragments);
    draw_visibility(f, pass, b, (gpu_raster_args){.target = fragments, .classes = ALL_CLASSES, .shapes = ALL_SHAPES});
}

void raster_for_rays(const frame *f, raster_pass *pass, const batch *b, tuff_address fragments, bool with_triangles) {
    if (with_triangles)
        raster_opaque(f, pass, b, fragments, ALL_SHAPES);
    else
        clear(f, pass, b, fragments);
    draw_visibility(f, pass, b,
                    (gpu_raster_args){.target = fragments,
                                      .classes = with_triangles ? CLASS_LAYERED : ALL_CLASSES,
                                      .shapes = SHAPES_WITHOUT_AREA,
                                      .dithers = 1,
                                      .first_sample = b->first_sample});
}

void raster_shadows(const frame *f, raster_pass *pass, const batch *b, const gpu_shadow_maps *maps) {
    finish_clearing(f, pass);
    slice_layout layout = {maps, .first_map = (uint32_t)((b->gpu.slices - maps->slices) / sizeof(gpu_slice))};
    draw((drawing){f,
                   pass,
                   b,
                   {.target = maps->keys, .classes = ALL_CLASSES, .shapes = SHAPES_WITH_AREA},
                   TARGET_SHADOW,
                   .layout = layout});
}

static void draw_layers(const frame *f, raster_pass *pass, const batch *b, gpu_layers layers, tuff_address opaque,
                        uint32_t target) {
    draw((drawing){f,
                   pass,
                   b,
                   {.layers = layers, .target = opaque, .classes = CLASS_LAYERED, .shapes = ALL_SHAPES},
                   .target = target});
}

tuff_address raster_count_layers(const frame *f, raster_pass *pass, const batch *b, gpu_layers layers,
                                 tuff_address opaque) {
    draw_layers(f, pass, b, layers, opaque, TARGET_LAYER_COUNTS);
    bool has_dispatched = f->rasteriser != RASTERISER_VERTEX && b->round->meshlets > 0;
    return has_dispatched ? latest_counters(pass) + offsetof(gpu_queue_counters, small_groups) : 0;
}

void raster_store_layers(const frame *f, raster_pass *pass, const batch *b, gpu_layers layers, tuff_address opaque) {
    draw_layers(f, pass, b, layers, opaque, TARGET_LAYERS);
}
