#include "render/raster/raster.h"

#include "base/sizes.h"
#include "coarse.comp.h"
#include "render/cull/cull.h"
#include "render/raster/hardware.h"
#include "small.comp.h"
#include "tiles.comp.h"

static const kernel small_kernel = {"small triangles", TUFF_SHADER(small_comp_spv)};
static const kernel coarse_kernel = {"clip and queue", TUFF_SHADER(coarse_comp_spv)};
static const kernel tiles_kernel = {"large triangles", TUFF_SHADER(tiles_comp_spv)};

enum {
    MAX_SLICES = 65535, // one dimension of a dispatch
    ROUND_MESHLETS = 1 << 25,
    MAX_LARGE_TRIANGLES = 1 << 20,
    COUNTERS_CLEARED_TOGETHER = 32,
    UNLAYERED = CLASS_OPAQUE | CLASS_MASKED,
    ALL_CLASSES = UNLAYERED | CLASS_LAYERED,
};

uint32_t raster_max_slices(const frame *f) {
    uint32_t fitting = ROUND_MESHLETS / TUFF_MAX(f->scene->instances.layout.most_meshlets, 1);
    return TUFF_MAX(TUFF_MIN(fitting, MAX_SLICES), 1);
}

static uint32_t words_per_sample(uint32_t target) {
    return target == TARGET_SHADOW ? 1 : 2;
}

// Ends with a barrier if it clears.
static void have_counters_ready(frame *f) {
    if (f->counters_left > 0) return;
    uint64_t size = COUNTERS_CLEARED_TOGETHER * sizeof(gpu_counters);
    tuff_cmd_barrier(f->rec->cmd, TUFF_STAGE_INDIRECT, TUFF_STAGE_COMPUTE);
    record_clear(f->rec, recorder_scratch(f->rec, SCRATCH_COUNTERS, size), size);
    record_barrier(f->rec);
    f->counters_left = COUNTERS_CLEARED_TOGETHER;
}

// The queues of draws and meshlets have room for all there are, so they cannot fill up. Gives the meshlets' number.
static uint64_t reserve_queues(frame *f, const batch *b, gpu_raster_args *args) {
    uint64_t draws = 0, meshlets = 0;
    for (uint32_t i = 0; i < b->gpu.slice_count; i++) {
        draws += b->slices[i].draw_count;
        meshlets += b->slices[i].meshlet_count;
        args->max_draws = TUFF_MAX(args->max_draws, b->slices[i].draw_count);
    }
    if (f->rasteriser == RASTERISER_VERTEX) return meshlets;
    args->large_capacity = (uint32_t)TUFF_MIN(meshlets * TUFF_MESHLET_ELEMENTS, MAX_LARGE_TRIANGLES);
    args->items = recorder_scratch(f->rec, SCRATCH_ITEMS, draws * sizeof(gpu_item));
    args->jobs = recorder_scratch(f->rec, SCRATCH_JOBS, meshlets * sizeof(gpu_job));
    args->coarse_jobs = recorder_scratch(f->rec, SCRATCH_COARSE_JOBS, meshlets * sizeof(uint32_t));
    args->large_triangles =
        recorder_scratch(f->rec, SCRATCH_LARGE_TRIANGLES, args->large_capacity * sizeof(gpu_large_triangle));
    args->mesh_groups = recorder_scratch(f->rec, SCRATCH_MESH_GROUPS, MAX_WORLD_MESHLETS / MESH_CHUNK * sizeof(uvec3));
    return meshlets;
}

static void draw_classes(frame *f, const batch *b, gpu_raster_args args, uint32_t variant, uint64_t meshlets) {
    if (!(args.classes & f->scene->materials.classes)) return;
    if (f->rasteriser == RASTERISER_VERTEX) {
        hardware_draw_vertices(f, b, &args, variant);
        return;
    }
    have_counters_ready(f);
    args.counters = f->rec->scratch[SCRATCH_COUNTERS].gpu + --f->counters_left * sizeof(gpu_counters);
    tuff_address on_gpu = RECORD_ARGS(f->rec, args);
    cull_record(f, variant, on_gpu, args.counters, (uint64_t)b->gpu.slice_count * args.max_draws);

    bool uses_mesh_shaders = f->rasteriser == RASTERISER_MESH;
    bool has_lines = args.shapes & f->scene->meshes.shapes & SHAPES_WITHOUT_AREA;
    if (uses_mesh_shaders)
        hardware_draw_meshlets(f, &args, on_gpu, variant, meshlets);
    else
        record_indirect(f->rec, &small_kernel, variant, on_gpu, args.counters + offsetof(gpu_counters, job_groups));
    if (!uses_mesh_shaders || has_lines)
        record_indirect(f->rec, &coarse_kernel, variant, on_gpu, args.counters + offsetof(gpu_counters, coarse_groups));
    if (!uses_mesh_shaders)
        record_indirect(f->rec, &tiles_kernel, variant, on_gpu, args.counters + offsetof(gpu_counters, tile_groups));
}

// Opaque materials go first and by themselves, so that they do not pay for reading alpha.
static void draw_phase(frame *f, const batch *b, gpu_raster_args args, uint32_t target, uint64_t meshlets) {
    uint32_t classes = args.classes;
    args.classes = classes & CLASS_OPAQUE;
    draw_classes(f, b, args, target, meshlets);
    args.classes = classes & ~CLASS_OPAQUE;
    draw_classes(f, b, args, target | RASTER_READS_ALPHA, meshlets);
}

static void draw_bands(frame *f, const batch *b, gpu_raster_args args, uint32_t target, uint64_t meshlets) {
    args.phase = PHASE_BAND;
    cull_choose_splits(f, b, &args);
    for (; args.band < args.band_count; args.band++) {
        if (args.band > 0) cull_build_pyramid(f, b, &args);
        draw_phase(f, b, args, target, meshlets);
    }
}

static void draw(frame *f, const batch *b, gpu_raster_args args, uint32_t target) {
    if (!(args.shapes & f->scene->meshes.shapes)) return;
    args.batch = b->gpu;
    args.work_done = f->work_done;
    args.key_stride = words_per_sample(target);
    args.phase = f->request.no_culling ? PHASE_UNCULLED : PHASE_ALL;
    args.band_count = f->rasteriser == RASTERISER_VERTEX || target == TARGET_LAYERS ? 1 : cull_band_count(f, b);
    uint64_t meshlets = reserve_queues(f, b, &args);
    if (meshlets == 0 || !(args.classes & f->scene->materials.classes)) return;
    if (args.band_count > 1)
        draw_bands(f, b, args, target, meshlets);
    else
        draw_phase(f, b, args, target, meshlets);
    args.phase = PHASE_IDS;
    if (f->rasteriser == RASTERISER_VERTEX && target != TARGET_SHADOW) draw_phase(f, b, args, target, meshlets);
}

static void clear(frame *f, const batch *b, tuff_address memory, uint32_t target) {
    record_clear(f->rec, memory, batch_samples(b) * words_per_sample(target) * sizeof(uint32_t));
    if (f->counters_left > 0)
        record_barrier(f->rec);
    else
        have_counters_ready(f);
    record_lap(f->rec, "clear");
}

void raster_opaque(frame *f, const batch *b, tuff_address fragments, uint32_t shapes) {
    if (shapes & SHAPES_WITH_AREA) clear(f, b, fragments, TARGET_VISIBILITY);
    draw(f, b, (gpu_raster_args){.target = fragments, .classes = UNLAYERED, .shapes = shapes}, TARGET_VISIBILITY);
}

void raster_surfaces(frame *f, const batch *b, tuff_address fragments) {
    clear(f, b, fragments, TARGET_VISIBILITY);
    draw(f, b, (gpu_raster_args){.target = fragments, .classes = ALL_CLASSES, .shapes = ALL_SHAPES}, TARGET_VISIBILITY);
}

void raster_for_rays(frame *f, const batch *b, tuff_address fragments, bool with_triangles) {
    if (with_triangles)
        raster_opaque(f, b, fragments, ALL_SHAPES);
    else
        clear(f, b, fragments, TARGET_VISIBILITY);
    gpu_raster_args lines = {.target = fragments,
                             .classes = with_triangles ? CLASS_LAYERED : ALL_CLASSES,
                             .shapes = SHAPES_WITHOUT_AREA,
                             .dithers = 1,
                             .first_sample = b->first_sample};
    draw(f, b, lines, TARGET_VISIBILITY);
}

void raster_shadows(frame *f, const batch *b, tuff_address keys) {
    clear(f, b, keys, TARGET_SHADOW);
    draw(f, b, (gpu_raster_args){.target = keys, .classes = ALL_CLASSES, .shapes = SHAPES_WITH_AREA}, TARGET_SHADOW);
}

void raster_layers(frame *f, const batch *b, gpu_layers layers, tuff_address opaque) {
    draw(f, b, (gpu_raster_args){.target = opaque, .layers = layers, .classes = CLASS_LAYERED, .shapes = ALL_SHAPES},
         TARGET_LAYERS);
}
