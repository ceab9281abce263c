// The frames' peer: pyrender draws the same scene through the same camera, and passes the same check.
#include <stdio.h>
#include <tuff/io.h>

#include "programs/programs.h"
#include "pyrender_peer.py.h"
#include "stage.h"

enum { ROUNDS = 15 };
enum { TIMES, COLOR, DEPTH, ARRAYS };

static tuff_status run_script(stage *s, const char *python) {
    const char *script = bench_scratch_path(s->b, "peer.py"), *scene = bench_scratch_path(s->b, "scene.glb");
    const char *folder = bench_scratch_path(s->b, ".");
    if (!script || !scene || !folder) return tuff_last_status();
    TUFF_TRY(tuff_os_file_write(script, &(tuff_bytes){pyrender_peer_py_text, sizeof pyrender_peer_py_text - 1}, 1));
    TUFF_TRY(model_save(s->scene, scene));
    const double values[] = {ROUNDS, s->request.width, s->request.height, s->camera.fx, s->camera.fy};
    char words[TUFF_COUNT(values)][32];
    for (size_t i = 0; i < TUFF_COUNT(values); i++) snprintf(words[i], sizeof words[i], "%.17g", values[i]);
    const char *arguments[] = {script, scene, folder, words[0], words[1], words[2], words[3], words[4], NULL};

    program run;
    tuff_status status = program_start(&(program_desc){.name = python, .on_path = true, .arguments = arguments}, &run);
    if (status == TUFF_OK) status = program_finish(&run);
    if (status == TUFF_OK && run.status != 0) status = TUFF_FAIL(TUFF_ERROR_SYSTEM, "pyrender failed: %s", run.err);
    if (status == TUFF_OK) fprintf(stderr, "pyrender ran on %s", run.out);
    program_free(&run);
    return status;
}

static tuff_status read_results(stage *s, const char *label, tuff_ndarray arrays[ARRAYS]) {
    static const char *const names[] = {"times.npy", "color.npy", "depth.npy"};
    for (size_t i = 0; i < ARRAYS; i++)
        TUFF_TRY(tuff_ndarray_load(bench_scratch_path(s->b, names[i]), NULL, &arrays[i]));
    for (size_t i = 0; i < arrays[TIMES].shape[0]; i++)
        bench_record(s->b, &(bench_figure){.label = label}, ((const double *)arrays[TIMES].data)[i]);
    uint32_t width = s->request.width, height = s->request.height;
    const tuff_image depth = {width, height, 1, TUFF_PIXEL_F32, arrays[DEPTH].data};
    const tuff_image color = {width, height, 4, TUFF_PIXEL_U8, arrays[COLOR].data};
    // Its depth is that of a sample off the pixel's centre.
    return check_view(s->scene, &s->camera, 0, &depth, &color, CHECK_TOLERANCE + 8.0 / height);
}

tuff_status stage_time_pyrender(stage *s, const char *label) {
    const char *python = bench_options(s->b)->pyrender;
    if (!python || s->tiny) return TUFF_OK;
    TUFF_TRY(run_script(s, python));
    tuff_ndarray arrays[ARRAYS] = {0};
    tuff_status status = read_results(s, label, arrays);
    for (size_t i = 0; i < ARRAYS; i++) tuff_ndarray_free(&arrays[i]);
    return status;
}
