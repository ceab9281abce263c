// tuff batch from its start to its end: many views of one model, and one view of many.
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <tuff/io.h>

#include "programs/programs.h"
#include "stage.h"

typedef struct batch_case {
    const char *name;
    uint32_t models, views;
    double goal;
} batch_case;

// The same model under many names.
static tuff_status write_list(const char *list, const char *model_path, uint32_t count) {
    char *real = tuff_os_real_path(model_path);
    FILE *file = real ? fopen(list, "w") : NULL;
    for (uint32_t i = 0; file && i < count; i++) {
        for (uint32_t slashes = 0; slashes < i; slashes++) fputc('/', file);
        fprintf(file, "%s\n", real);
    }
    free(real);
    return file && fclose(file) == 0 ? TUFF_OK : TUFF_FAIL(TUFF_ERROR_SYSTEM, "cannot write %s", list);
}

static tuff_status check_last_view(const char *folder, uint32_t views) {
    char path[4096];
    snprintf(path, sizeof path, "%s/report.jsonl", folder);
    json_t *line = json_load_file(path, JSON_DISABLE_EOF_CHECK, NULL);
    const char *name = json_string_value(json_object_get(line, "folder"));
    snprintf(path, sizeof path, "%s/%s/images/%04u.png", folder, name ? name : "", views - 1);
    json_decref(line);
    tuff_image image;
    TUFF_TRY(tuff_image_load(path, NULL, &image));
    size_t covered = 0, count = (size_t)image.width * image.height;
    for (size_t i = 0; i < count; i++) covered += ((const uint8_t *)image.pixels)[4 * i + 3] > 0;
    tuff_image_free(&image);
    return covered > 0 && covered < count ? TUFF_OK : BENCH_WRONG("%s shows no model", path);
}

static tuff_status run_case(stage *s, const void *argument) {
    const batch_case *c = argument;
    const char *path, *list = bench_scratch_path(s->b, "list.txt"), *adapter = bench_device_desc(s->b).adapter;
    if (!list) return tuff_last_status();
    uint32_t models = s->tiny ? TUFF_MIN(c->models, 2) : c->models, views = s->tiny ? TUFF_MIN(c->views, 2) : c->views;
    TUFF_TRY(stage_find_model(s, &path));
    TUFF_TRY(write_list(list, path, models));
    char views_option[32], name[32];
    snprintf(views_option, sizeof views_option, "--views=orbit:%u", views);
    for (uint32_t round = 0; bench_repeat(s->b, 3); round++) {
        snprintf(name, sizeof name, "out-%u", round);
        const char *folder = bench_scratch_path(s->b, name);
        if (!folder) return tuff_last_status();
        const char *arguments[] = {"batch",
                                   list,
                                   "-o",
                                   folder,
                                   views_option,
                                   s->tiny ? "--size=16x16" : "--size=512x512",
                                   "--spp=1",
                                   "--no-shadows",
                                   "--no-ambient-occlusion",
                                   adapter ? "--device" : NULL,
                                   adapter,
                                   NULL};
        uint64_t start = tuff_os_now_ns();
        TUFF_TRY(program_run(&(program_desc){.name = "tuff", .arguments = arguments}));
        bench_record(s->b, &(bench_figure){"PNG files", BENCH_PER_S, (uint64_t)models * views, c->goal},
                     bench_since(start));
        TUFF_TRY(check_last_view(folder, views));
    }
    return TUFF_OK;
}

void bench_load_batch(bench *b) {
    static const batch_case cases[] = {
        {"batch/views", 1, 4000, 1000}, {"batch/sets", 32, 150, 1000}, {"batch/thumbnails", 200, 1, 0}};
    for (size_t i = 0; i < TUFF_COUNT(cases); i++) stage_case(b, cases[i].name, run_case, &cases[i]);
}
