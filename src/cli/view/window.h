// A window and its input. GLFW is opened here, at run time, so that the other commands need no window libraries.
#ifndef TUFF_CLI_VIEW_WINDOW_H
#define TUFF_CLI_VIEW_WINDOW_H

#include <tuff/present.h>

typedef struct view_window view_window;

enum { VIEW_ESCAPE = 27 };

// What happened since the last call. Drags are in heights of the window, rightwards and downwards.
typedef struct view_events {
    uint32_t width, height; // in pixels; zero while minimised
    double orbit[2], pan[2];
    double zoom;   // notches of the wheel, forwards
    char keys[64]; // the ASCII characters that were typed
    char *dropped; // a file's path, which the caller frees
    bool exposed, closed;
} view_events;

// The window stays hidden until it is shown, and is Wayland's where it can be. Close it after a failure too.
tuff_status view_window_open(uint32_t width, uint32_t height, bool x11_only, view_window **window);
void view_window_close(view_window *window);
void view_window_show(view_window *window);

tuff_window view_window_native(const view_window *window);
void view_window_set_title(view_window *window, const char *utf8);

// Waits up to `seconds`, which may be INFINITY, for something to happen.
view_events view_window_poll(view_window *window, double seconds);

#endif
