// tuff inspect: what a model holds, without a GPU.
#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/sizes.h"
#include "cli/commands.h"
#include "cli/facts.h"
#include "cli/report.h"
#include "cli/settings.h"

enum { LABEL_WIDTH = 21 };

static json_t *names_json(const tuff_names *list) {
    json_t *names = json_array();
    for (uint32_t i = 0; i < list->count; i++) json_array_append_new(names, cli_name_json(list->names[i]));
    return names;
}

static json_t *bounds_json(const tuff_bounds *bounds) {
    if (bounds->empty) return json_null();
    return json_pack("{so so so sf}", "min", cli_vector_json(bounds->min), "max", cli_vector_json(bounds->max),
                     "center", cli_vector_json(bounds->center), "radius", bounds->radius);
}

static json_t *cameras_json(const tuff_scene *scene) {
    json_t *cameras = json_array();
    for (const tuff_camera *camera = scene->cameras; camera && camera < scene->cameras + scene->camera_count;
         camera++) {
        bool is_flat = camera->projection == TUFF_PROJECTION_ORTHOGRAPHIC;
        json_array_append_new(
            cameras, json_pack("{so ss so? so? so? so?}", "name", cli_name_json(camera->name), "projection",
                               is_flat ? "orthographic" : "perspective", is_flat ? "height" : "fov",
                               json_real(is_flat ? camera->height : camera->fov), "eye", cli_vector_json(camera->eye),
                               "target", cli_vector_json(camera->target), "up", cli_vector_json(camera->up)));
    }
    return cameras;
}

static json_t *animations_json(const tuff_scene *scene) {
    json_t *animations = json_array();
    for (uint32_t i = 0; i < tuff_scene_animation_count(scene); i++) {
        tuff_animation_info info = tuff_scene_animation(scene, i);
        json_array_append_new(animations,
                              json_pack("{so sf}", "name", cli_name_json(info.name), "duration", info.duration));
    }
    return animations;
}

static json_t *describe(const char *path, const tuff_scene *scene, const tuff_bounds *bounds, json_t *warnings) {
    const tuff_source *source = scene->source;
    return json_pack("{so ss so sI so so so so so so so so so sO}", "model", cli_json_text(path), "format",
                     source->format, "generator", cli_name_json(source->generator), "bytes", (json_int_t)source->size,
                     "counts", cli_counts_json(scene), "bounds", bounds_json(bounds), "scene",
                     source->scene == TUFF_NONE ? json_null() : json_integer(source->scene), "scenes",
                     names_json(&source->scenes), "variants", names_json(&source->variants), "cameras",
                     cameras_json(scene), "animations", animations_json(scene), "extensions_used",
                     names_json(&source->extensions_used), "extensions_required",
                     names_json(&source->extensions_required), "warnings", warnings);
}

// The text form is the JSON's values without its punctuation, so the two cannot disagree.
static void print_value(json_t *value) {
    const char *key, *separator = "";
    size_t index;
    json_t *item;
    if (json_is_null(value)) fputs("-", stdout);
    if (json_is_integer(value)) printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value)) printf("%.7g", json_real_value(value) + 0); // adding zero drops the sign of -0
    for (const char *c = json_string_value(value); c && *c; c++) putchar((unsigned char)*c < ' ' ? '?' : *c);
    json_array_foreach(value, index, item) {
        if (index > 0) putchar(',');
        print_value(item);
    }
    json_object_foreach(value, key, item) {
        printf("%s%s ", separator, key);
        print_value(item);
        separator = ", ";
    }
}

static void print_line(const char *label, const char *prefix, json_t *value) {
    printf("%-*s%s", LABEL_WIDTH, label, prefix);
    print_value(value);
    putchar('\n');
}

static void print_text(json_t *facts) {
    const char *key, *inner;
    size_t index;
    json_t *value, *item;
    json_object_foreach(facts, key, value) {
        char prefix[32];
        json_object_foreach(value, inner, item) {
            snprintf(prefix, sizeof prefix, "%-12s", inner);
            print_line(json_object_iter_key(json_object_iter(value)) == inner ? key : "", prefix, item);
        }
        json_array_foreach(value, index, item) {
            snprintf(prefix, sizeof prefix, "%zu: ", index);
            print_line(index == 0 ? key : "", prefix, item);
        }
        if (json_is_string(value) || json_is_number(value)) print_line(key, "", value);
    }
}

static tuff_status inspect(const cli_model_settings *model, const char *path, bool as_json) {
    tuff_scene *scene = NULL;
    tuff_bounds bounds;
    TUFF_TRY(cli_model_load(model, path, &scene));
    tuff_status status = tuff_scene_bounds(scene, &bounds);
    json_t *facts = status == TUFF_OK ? describe(path, scene, &bounds, model->load.user) : NULL;
    tuff_scene_destroy(scene);
    if (status != TUFF_OK) return TUFF_FAIL(status, "%s: %s", path, tuff_last_error());
    if (as_json || !facts) return cli_print_json(facts);
    print_text(facts);
    json_decref(facts);
    return TUFF_OK;
}

tuff_status cli_inspect(int count, char **words) {
    static const cli_option options[] = {{"json", NULL, cli_parse_flag, 0, .help = "print JSON instead of text"}};
    bool as_json = false;
    cli_model_settings model = {0};
    const cli_group groups[] = {CLI_GROUP("Output", options, &as_json), cli_model_group(&model),
                                cli_limits_group(&model.load.limits)};
    const cli_syntax syntax = {
        .usage = "tuff inspect MODEL [options]",
        .about =
            "Reads and checks a model, and prints its counts, bounds, cameras, animations, extensions\nand warnings.",
        .operand = "MODEL",
        .groups = groups,
        .group_count = TUFF_COUNT(groups)};
    const char *path;
    TUFF_TRY(cli_parse(&syntax, count, words, &path));
    model.load.on_message = cli_collect_warning;
    model.load.user = json_array();
    tuff_status status = inspect(&model, path, as_json);
    json_decref(model.load.user);
    return status;
}
