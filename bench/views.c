// Many views of one light model, which is what most datasets hold, with colour and depth left on the GPU.
#include <stdlib.h>
#include <tuff/io.h>

#include "stage.h"

typedef struct views_case {
    const char *name, *sample;
    bool has_color, has_defaults;
    double goal;
} views_case;

static tuff_status time_views(stage *s, const views_case *c, double goal) {
    uint32_t count = s->tiny ? 2 : 150;
    stage_resize(s, 512, 512);
    TUFF_TRY(stage_surround(s, count));
    TUFF_TRY(stage_open(s));
    if (c->has_defaults) stage_use_defaults(s);
    s->request.view_count = count;
    s->request.aovs[TUFF_AOV_DEPTH] = s->request.keep_on_gpu = true;
    s->request.color_format = c->has_color ? TUFF_COLOR_SRGB8 : TUFF_COLOR_NONE;
    tuff_result result = {0};
    while (bench_repeat(s->b, 50)) {
        uint64_t start = tuff_os_now_ns();
        TUFF_TRY(tuff_render(s->renderer, &s->request, &result));
        bench_record(s->b, &(bench_figure){"views", BENCH_PER_S, count, goal}, bench_since(start));
    }
    TUFF_TRY(stage_time_passes(s, "all"));
    s->request.color_format = TUFF_COLOR_SRGB8;
    return stage_check(s, "last", &result);
}

static tuff_status run_case(stage *s, const void *argument) {
    const views_case *c = argument;
    char *sample = stage_find_sample(s, c->sample);
    const char *path = sample;
    bool is_sample = sample != NULL;
    if (!is_sample) TUFF_TRY(stage_find_model(s, &path));
    tuff_scene *loaded = tuff_scene_load(path, NULL);
    free(sample);
    if (!loaded) return tuff_last_status();
    tuff_light sun = {.color = {1, 1, 1}, .intensity = 2, .direction = {-0.3, -1, -0.4}};
    tuff_scene lit = *loaded;
    lit.lights = &sun;
    lit.light_count = 1;
    s->scene = &lit;
    tuff_status status = time_views(s, c, is_sample ? c->goal : 0);
    tuff_scene_destroy(loaded);
    return status;
}

void bench_views(bench *b) {
    static const views_case cases[] = {{"views/plain", "objaverse/f394f4f7.glb", true, false, 70000},
                                       {"views/depth", "objaverse/f394f4f7.glb", false, false, 110000},
                                       {"views/defaults", "objaverse/f394f4f7.glb", true, true, 18000},
                                       {"views/glass", "gltf/GlassVaseFlowers.glb", true, true, 9000}};
    for (size_t i = 0; i < TUFF_COUNT(cases); i++) stage_case(b, cases[i].name, run_case, &cases[i]);
}
