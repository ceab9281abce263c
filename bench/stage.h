// What the renderer's cases share: a scene on a renderer, timed and then checked against rays cast on the CPU.
#ifndef TUFF_BENCH_STAGE_H
#define TUFF_BENCH_STAGE_H

#include "bench.h"
#include "models/model.h"

typedef struct stage stage;

struct stage {
    bench *b;
    bool tiny;
    model model;
    const tuff_scene *scene; // the model's by default
    tuff_renderer *renderer;
    tuff_camera camera;
    // One view through `camera`: 1080p, RGBA8, one sample, no shadows or ambient occlusion.
    tuff_request request;
    tuff_status (*animate)(stage *s, uint32_t frame); // optional; runs before each frame, and counts in its time
};

typedef tuff_status stage_fn(stage *s, const void *argument);

// bench_case, for a case that gets a stage with an empty model.
void stage_case(bench *b, const char *name, stage_fn *run, const void *argument);

// Makes the renderer and gives it the scene, which is the figure "set scene".
tuff_status stage_open(stage *s);

// The file that --model names, or the demo scene saved as one.
tuff_status stage_find_model(stage *s, const char **path);

// A file of the samples in $TUFF_ASSETS or ../shared/assets, to free. NULL without them, with --model, or if tiny.
char *stage_find_sample(const stage *s, const char *name);

// Four samples, shadows and ambient occlusion.
void stage_use_defaults(stage *s);

// Tiny runs shrink it.
void stage_resize(stage *s, uint32_t width, uint32_t height);

// Makes the request's cameras a ring of `count` that frame the scene at the request's size.
tuff_status stage_surround(stage *s, uint32_t count);

// Times one request at a time: "LABEL wall" with the readback, and "LABEL gpu". Goals are in ms, or 0.
tuff_status stage_time_frames(stage *s, const char *label, double wall_goal, double gpu_goal);

// Times requests with the readback ring kept full, for each view: "LABEL ring".
tuff_status stage_time_ring(stage *s, const char *label, bench_unit unit, double goal);

// For cases with a loop of their own: checks the last view of its last result, and times passes if they are wanted.
tuff_status stage_check(stage *s, const char *label, const tuff_result *timed);
tuff_status stage_time_passes(stage *s, const char *label);

// Does nothing unless the user has named a folder for pictures.
tuff_status stage_save_picture(const stage *s, const char *label, const tuff_image *image);

// Times the spheres in pyrender, if the user has named a Python that has it, and the run is not tiny.
tuff_status stage_time_pyrender(stage *s, const char *label);

// Whether `depth` and `color`, of one view, show what rays through sample pixels meet. `tolerance` is relative.
#define CHECK_TOLERANCE 2e-3
tuff_status check_view(const tuff_scene *scene, const tuff_camera *camera, uint32_t world, const tuff_image *depth,
                       const tuff_image *color, double tolerance);

// The material of the frame targets, and one light from the camera's side.
uint32_t stage_add_clay_and_sun(model *m, vec3d light_direction);

// 2 rows^2 overlapping spheres of one mesh that fill the view of stage_face_spheres, `depth` units farther back.
void stage_place_spheres(model *m, uint32_t mesh, uint32_t rows, double depth, uint32_t world);

// Sets the size, and a camera at the origin that looks along +Z and sees a 16:9 field at any size.
void stage_face_spheres(stage *s, uint32_t width, uint32_t height);

#endif
