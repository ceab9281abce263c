// tuff batch: many models, many views.
//
// The first process reads the list, keeps the report and watches a few worker processes, each with a device of its own
// and one model at a time. So a crash, a hang or a lost device has exactly one model to blame. A model's folder is made
// out of sight and then renamed, and only its line in the report makes it done, so the job may be killed at any moment.
#ifndef TUFF_CLI_BATCH_BATCH_H
#define TUFF_CLI_BATCH_BATCH_H

#include <jansson.h>

#include "base/array.h"
#include "base/error.h"
#include "base/os.h"
#include "base/sizes.h"
#include "cli/settings.h"

#define BATCH_COLOR_ENDINGS "png|jpg|webp|exr|npy"
#define BATCH_AOV_ENDINGS "npy|exr|png"

enum { BATCH_PATH_SIZE = 4096, BATCH_NAME_SIZE = 96, BATCH_MAX_VIEWS = 1000000, BATCH_MAX_JOBS = 256 };

typedef enum batch_pattern { BATCH_ORBIT, BATCH_SPHERE, BATCH_RANDOM, BATCH_ONE_VIEW, BATCH_FROM_FILE } batch_pattern;

typedef struct batch_views {
    batch_pattern pattern;
    uint32_t count;
    const char *path;     // of a transforms.json
    tuff_camera *cameras; // read from it
    cli_optional elevation, distance;
} batch_views;

typedef struct batch_aov {
    bool wanted;
    enum { BATCH_NPY, BATCH_EXR, BATCH_PNG } ending;
} batch_aov;

// Where a line lies in the report.
typedef struct batch_span {
    uint64_t offset, size;
} batch_span;

typedef struct batch_model {
    char *name;    // as the list has it, or within the folder
    char *path;    // to open; may be the name itself
    uint64_t hash; // of the name; no other model has it
    batch_span line;
    bool is_done;
} batch_model;

typedef struct batch_job {
    // Options
    const char *models_path, *folder;
    batch_views views;
    bool normalize;
    uint32_t color_ending;
    batch_aov aovs[TUFF_AOV_COUNT];
    uint32_t shard[2]; // the index, from zero, and the count
    uint32_t jobs;
    float timeout;
    uint64_t max_memory;
    cli_picture_settings picture;
    cli_camera_settings camera;
    cli_model_settings model;
    cli_device_settings device;
    json_t *recorded; // the text of the options that shape the files

    TUFF_ARRAY(batch_model) models; // this shard's, in the list's order
    char *work_folder, *report_path;
    FILE *report;
    TUFF_ARRAY(batch_span) other_lines; // for models of earlier runs that this list does not have
} batch_job;

// printf into BATCH_PATH_SIZE bytes.
tuff_status batch_path(char *path, const char *format, ...) TUFF_PRINTF(2, 3);

uint64_t batch_hash(const void *bytes, size_t size, uint64_t seed);

// models.c
tuff_status batch_list_models(batch_job *job);
void batch_free_models(batch_job *job);
void batch_folder_name(const batch_model *model, char name[BATCH_NAME_SIZE]);

// folder.c: takes the folder for this shard, and refuses one that was made with other options.
tuff_status batch_open_folder(batch_job *job);

// report.c
tuff_status batch_open_report(batch_job *job); // marks the models that are done
tuff_status batch_close_report(batch_job *job);
// A line that says which model it is about and how it ended. `cause` may be NULL.
json_t *batch_report_line(const batch_model *model, const char *status, const char *cause);
void batch_report_references(json_t *line, const tuff_scene *scene);
tuff_status batch_add_to_report(batch_job *job, batch_model *model, const json_t *line);

// supervisor.c: gives every model that is not done a line in the report, unless the whole job fails.
tuff_status batch_supervise(batch_job *job);

// worker.c
typedef enum batch_message_kind {
    BATCH_READY,
    BATCH_PROGRESS, // `value` views are written
    BATCH_RESULT,   // a report line follows; with a `value` of 1 the worker is ending
    BATCH_FATAL,    // the status in `value` ends the job, and its cause follows
} batch_message_kind;

typedef struct batch_message {
    batch_message_kind kind;
    uint32_t value, size;
} batch_message;

// Renders the models whose indices arrive on the channel, until it closes.
void batch_work(batch_job *job, int channel);

// A posed model and its cameras.
typedef struct batch_shoot {
    const batch_job *job;
    const tuff_scene *scene;
    tuff_bounds bounds;
    double scale, offset[3]; // what --normalize did: scale p + offset
    tuff_camera *cameras;
    double depth_unit; // of one step in a PNG
    const char *folder;
} batch_shoot;

// views.c
cli_parse_fn batch_parse_views;
tuff_status batch_check_views(batch_job *job); // and reads a transforms.json
tuff_status batch_normalize(tuff_scene *scene, batch_shoot *shoot);
tuff_status batch_place_cameras(const batch_model *model, batch_shoot *shoot);
tuff_status batch_chosen_lens(const batch_job *job, tuff_camera *lens); // a camera with the projection of the options

// transforms.c
tuff_status batch_read_transforms(batch_job *job);
tuff_status batch_write_transforms(const batch_shoot *shoot);

// files.c. An output is an AOV or else the colour.
enum { BATCH_COLOR = TUFF_AOV_COUNT };
void batch_file_name(const batch_job *job, uint32_t output, uint32_t view, char name[BATCH_NAME_SIZE]);
tuff_status batch_start_files(batch_shoot *shoot); // the folders and ids.json
tuff_status batch_write_views(const batch_shoot *shoot, const tuff_result *result, uint32_t first_view);
tuff_status batch_write_json(const char *folder, const char *name, json_t *json); // releases it; NULL is no memory
double batch_position_unit(const tuff_bounds *bounds);

#endif
