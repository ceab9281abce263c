// The state of tuff view.
#ifndef TUFF_CLI_VIEW_VIEWER_H
#define TUFF_CLI_VIEW_VIEWER_H

#include "base/array.h"
#include "cli/render.h"
#include "cli/view/screen.h"
#include "cli/view/window.h"

typedef struct view_option {
    const char *name, *text; // `text` is NULL for a flag
} view_option;

typedef struct viewer {
    render_job job;                  // its scene, camera, size and mode are the current ones
    TUFF_ARRAY(view_option) options; // as they were given
    bool lost_an_option;             // for want of memory
    char *dropped_path;
    tuff_bounds bounds;
    tuff_aov aov; // or VIEW_COLOR

    uint32_t animation; // or TUFF_NONE
    double time;
    bool is_playing;
    uint64_t clock_ns; // when the time was last advanced

    view_window *window;
    view_screen screen;
    view_picture picture;
    tuff_mode shown_mode; // of the picture
    uint32_t samples;     // that the picture has; zero once it is outdated
    uint32_t in_history;  // of those, the ones that the next request adds to
    bool needs_showing, is_done;
    double frame_ms;
} viewer;

// Each does what a key or a drop asks. After a failure the viewer is as it was, and goes on.
tuff_status view_press(viewer *view, char key);
tuff_status view_open_dropped(viewer *view, char *path); // which it takes

// Takes the animation, the time and the camera from the job's options.
tuff_status view_start_scene(viewer *view);
tuff_status view_advance_animation(viewer *view);

// Saves what view_print_command's command would.
tuff_status view_save_screenshot(viewer *view);
tuff_status view_print_command(viewer *view);

#endif
