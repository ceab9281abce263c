// tuff batch from its start to its exit, at default quality: many views of each model, and one view of many.
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <tuff/io.h>

#include "programs/programs.h"
#include "stage.h"

enum { SAMPLE_COUNT = 4, PATH_SIZE = 4096, MAX_ARGUMENTS = 16 };

typedef struct batch_case {
    const char *name, *label;
    uint32_t models, views, side;
    const char *options[4];
    const char *extension;
    double goal;
} batch_case;

// The four sample models. Without them, one model stands for all.
static tuff_status find_models(stage *s, char *paths[SAMPLE_COUNT], bool *are_samples) {
    static const char *const samples[SAMPLE_COUNT] = {"objaverse/6b028593.glb", "objaverse/e38304fb.glb",
                                                      "objaverse/f394f4f7.glb", "gltf/GlassVaseFlowers.glb"};
    const char *other = NULL;
    *are_samples = true;
    for (size_t i = 0; i < SAMPLE_COUNT && *are_samples; i++) {
        paths[i] = stage_find_sample(s, samples[i]);
        *are_samples = paths[i] != NULL;
    }
    if (!*are_samples) TUFF_TRY(stage_find_model(s, &other));
    for (size_t i = 0; i < SAMPLE_COUNT && other; i++) {
        free(paths[i]);
        paths[i] = tuff_os_real_path(other);
        if (!paths[i]) return tuff_os_fail("open", other);
    }
    return TUFF_OK;
}

// The same models under many names. Slashes tell them apart, so that their references are still found.
static tuff_status write_list(const char *list, char *const paths[SAMPLE_COUNT], uint32_t count) {
    FILE *file = fopen(list, "w");
    for (uint32_t i = 0; file && i < count; i++) {
        for (uint32_t slashes = 0; slashes < i; slashes++) fputc('/', file);
        fprintf(file, "%s\n", paths[i % SAMPLE_COUNT]);
    }
    return file && fclose(file) == 0 ? TUFF_OK : tuff_os_fail("write", list);
}

static tuff_status check_last_view(const char *folder, const batch_case *c, uint32_t views) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/report.jsonl", folder);
    json_t *line = json_load_file(path, JSON_DISABLE_EOF_CHECK, NULL);
    const char *name = json_string_value(json_object_get(line, "folder"));
    snprintf(path, sizeof path, "%s/%s/images/%04u.%s", folder, name ? name : "", views - 1, c->extension);
    json_decref(line);
    tuff_image image;
    TUFF_TRY(tuff_image_load(path, NULL, &image));
    size_t covered = 0, count = (size_t)image.width * image.height;
    for (size_t i = 0; i < count; i++) covered += ((const uint8_t *)image.pixels)[4 * i + 3] > 0;
    tuff_image_free(&image);
    return covered > 0 && covered < count ? TUFF_OK : BENCH_WRONG("%s shows no model", path);
}

static uint32_t views_of(const stage *s, const batch_case *c) {
    return s->tiny ? TUFF_MIN(c->views, 2) : c->views;
}

// `figure` may be NULL.
static tuff_status run_job(stage *s, const batch_case *c, const char *list, const bench_figure *figure) {
    uint32_t views = views_of(s, c), side = s->tiny ? 16 : c->side;
    char *folder = scratch_create(), views_option[32], size_option[32];
    if (!folder) return tuff_last_status();
    snprintf(views_option, sizeof views_option, "--views=%s:%u", c->views > 1 ? "sphere" : "still", views);
    snprintf(size_option, sizeof size_option, "--size=%ux%u", side, side);
    const char *arguments[MAX_ARGUMENTS] = {"batch", list, "-o", folder, views_option, size_option};
    size_t count = 6;
    for (size_t i = 0; i < TUFF_COUNT(c->options) && c->options[i]; i++) arguments[count++] = c->options[i];
    arguments[count + 1] = bench_device_desc(s->b).adapter;
    arguments[count] = arguments[count + 1] ? "--device" : NULL;

    uint64_t start = tuff_os_now_ns();
    tuff_status status = program_run(&(program_desc){.name = "tuff", .arguments = arguments});
    if (figure) bench_record(s->b, figure, bench_since(start));
    if (status == TUFF_OK) status = check_last_view(folder, c, views);
    scratch_remove(folder);
    return status;
}

// A few models warm the caches on disk. The whole job is long enough to be timed once.
static tuff_status run_case(stage *s, const void *argument) {
    const batch_case *c = argument;
    const char *list = bench_scratch_path(s->b, "list.txt");
    if (!list) return tuff_last_status();
    char *paths[SAMPLE_COUNT] = {0};
    bool are_samples;
    bench_close_device(s->b);
    tuff_status status = find_models(s, paths, &are_samples);
    for (int is_timed = s->tiny; is_timed < 2 && status == TUFF_OK; is_timed++) {
        uint32_t models = s->tiny || !is_timed ? SAMPLE_COUNT : c->models;
        bench_figure figure = {c->label, BENCH_PER_S, (uint64_t)models * views_of(s, c), are_samples ? c->goal : 0};
        status = write_list(list, paths, models);
        if (status == TUFF_OK) status = run_job(s, c, list, is_timed ? &figure : NULL);
    }
    for (size_t i = 0; i < SAMPLE_COUNT; i++) free(paths[i]);
    return status;
}

void bench_load_batch(bench *b) {
    static const batch_case cases[] = {{"batch/views", "views", 200, 150, 512, {"--normalize"}, "png", 6000},
                                       {"batch/views-aovs",
                                        "views",
                                        200,
                                        150,
                                        512,
                                        {"--normalize", "--aov=depth=png", "--aov=normal=png"},
                                        "png",
                                        2000},
                                       {"batch/thumbnails", "models", 1000, 1, 256, {"--format=webp"}, "webp", 300}};
    for (size_t i = 0; i < TUFF_COUNT(cases); i++) stage_case(b, cases[i].name, run_case, &cases[i]);
}
