#include "cli/view/window.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "base/error.h"
#include "base/os.h"

// As in glfw3native.h, which would need the headers of X11 and Wayland.
unsigned long glfwGetX11Window(GLFWwindow *window);
void *glfwGetWaylandDisplay(void);
void *glfwGetWaylandWindow(GLFWwindow *window);

// clang-format off
#define COMMON_FUNCTIONS(X) \
    X(Init) X(Terminate) X(GetError) X(GetPlatform) X(WindowHint) X(CreateWindow) X(ShowWindow) X(SetWindowTitle) \
    X(SetWindowUserPointer) X(GetWindowUserPointer) X(GetWindowSize) X(GetFramebufferSize) \
    X(WindowShouldClose) X(PollEvents) X(WaitEvents) X(WaitEventsTimeout) X(SetCharCallback) X(SetKeyCallback) \
    X(SetMouseButtonCallback) X(SetCursorPosCallback) X(SetScrollCallback) X(SetDropCallback) \
    X(SetWindowRefreshCallback) X(GetWindowAttrib) X(InitHint)
// A GLFW that was built for one window system lacks the other's.
#define NATIVE_FUNCTIONS(X) X(GetX11Window) X(GetWaylandDisplay) X(GetWaylandWindow)
// clang-format on

// GLFW's own state is global too.
static struct {
#define DECLARE(name) __typeof__(glfw##name) *(name);
    COMMON_FUNCTIONS(DECLARE)
    NATIVE_FUNCTIONS(DECLARE)
} glfw;

struct view_window {
    GLFWwindow *handle;
    void *connection; // to X11, for the driver
    void (*disconnect)(void *connection);
    view_events events;
    double cursor[2];
    double *drag; // where in `events` the cursor's moves go while a button is held
};

static view_window *window_of(GLFWwindow *handle) {
    return glfw.GetWindowUserPointer(handle);
}

static void on_character(GLFWwindow *handle, unsigned code) {
    char *keys = window_of(handle)->events.keys;
    size_t count = strlen(keys);
    if (code < 128 && count + 1 < sizeof((view_events){0}).keys) keys[count] = (char)code;
}

static void on_key(GLFWwindow *handle, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    if (key == GLFW_KEY_ESCAPE && action == GLFW_PRESS) on_character(handle, VIEW_ESCAPE);
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers) {
    view_window *window = window_of(handle);
    bool orbits = button == GLFW_MOUSE_BUTTON_LEFT && !(modifiers & GLFW_MOD_SHIFT);
    window->drag = action != GLFW_PRESS ? NULL : orbits ? window->events.orbit : window->events.pan;
}

static void on_cursor(GLFWwindow *handle, double x, double y) {
    view_window *window = window_of(handle);
    int height = 0;
    if (window->drag) glfw.GetWindowSize(handle, NULL, &height);
    if (window->drag && height > 0) {
        window->drag[0] += (x - window->cursor[0]) / height;
        window->drag[1] += (y - window->cursor[1]) / height;
    }
    window->cursor[0] = x;
    window->cursor[1] = y;
}

static void on_scroll(GLFWwindow *handle, double x, double y) {
    (void)x;
    window_of(handle)->events.zoom += y;
}

static void on_drop(GLFWwindow *handle, int count, const char **paths) {
    view_events *events = &window_of(handle)->events;
    free(events->dropped);
    events->dropped = count > 0 ? strdup(paths[0]) : NULL;
}

static void on_refresh(GLFWwindow *handle) {
    window_of(handle)->events.exposed = true;
}

static tuff_status load_glfw(void) {
    void *library = tuff_os_library_open("libglfw.so.3");
    bool is_whole = library != NULL;
#define LOAD(name) glfw.name = library ? (__typeof__(glfw.name))tuff_os_library_function(library, "glfw" #name) : NULL;
#define REQUIRE(name) LOAD(name) is_whole &= glfw.name != NULL;
    NATIVE_FUNCTIONS(LOAD)
    COMMON_FUNCTIONS(REQUIRE)
    return is_whole ? TUFF_OK : TUFF_FAIL(TUFF_ERROR_SYSTEM, "it needs GLFW 3.4 or later: %s", tuff_last_error());
}

static tuff_status fail_from_glfw(const char *what) {
    const char *cause = NULL;
    glfw.GetError(&cause);
    return TUFF_FAIL(TUFF_ERROR_SYSTEM, "%s (%s)", what, cause ? cause : "GLFW gives no cause");
}

// A driver's threads read from the connection that they are given. On GLFW's they would take events off the socket
// while GLFW sleeps on it, and it would not wake.
static tuff_status connect_for_driver(view_window *window) {
    void *xcb = tuff_os_library_open("libxcb.so.1");
    if (!xcb) return tuff_last_status();
    void *(*open_connection)(const char *, int *) =
        (void *(*)(const char *, int *))tuff_os_library_function(xcb, "xcb_connect");
    int (*has_error)(void *) = (int (*)(void *))tuff_os_library_function(xcb, "xcb_connection_has_error");
    window->disconnect = (void (*)(void *))tuff_os_library_function(xcb, "xcb_disconnect");
    if (!open_connection || !has_error || !window->disconnect) return tuff_last_status();
    window->connection = open_connection(NULL, NULL);
    return has_error(window->connection) ? TUFF_FAIL(TUFF_ERROR_SYSTEM, "the display refused a connection") : TUFF_OK;
}

static tuff_status open_window(uint32_t width, uint32_t height, bool x11_only, view_window **made) {
    TUFF_TRY(load_glfw());
    // With none of these there is no compositor to find, and libwayland would print an error while it looks.
    bool may_have_wayland = getenv("XDG_RUNTIME_DIR") || getenv("WAYLAND_DISPLAY") || getenv("WAYLAND_SOCKET");
    if (x11_only || !may_have_wayland) glfw.InitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    if (!glfw.Init()) return fail_from_glfw("there is no display");
    view_window *window = *made = calloc(1, sizeof *window);
    if (!window) return TUFF_FAIL_MEMORY("a window");
    glfw.WindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfw.WindowHint(GLFW_VISIBLE, GLFW_FALSE);
    GLFWwindow *handle = window->handle = glfw.CreateWindow((int)width, (int)height, "Tuff", NULL, NULL);
    if (!handle) return fail_from_glfw("the display refused");
    glfw.SetWindowUserPointer(handle, window);
    glfw.SetCharCallback(handle, on_character);
    glfw.SetKeyCallback(handle, on_key);
    glfw.SetMouseButtonCallback(handle, on_button);
    glfw.SetCursorPosCallback(handle, on_cursor);
    glfw.SetScrollCallback(handle, on_scroll);
    glfw.SetDropCallback(handle, on_drop);
    glfw.SetWindowRefreshCallback(handle, on_refresh);
    return glfw.GetPlatform() == GLFW_PLATFORM_X11 ? connect_for_driver(window) : TUFF_OK;
}

tuff_status view_window_open(uint32_t width, uint32_t height, bool x11_only, view_window **window) {
    tuff_status status = open_window(width, height, x11_only, window);
    if (status == TUFF_OK) return TUFF_OK;
    return TUFF_FAIL(status, "cannot open a window: %s. \"tuff render MODEL -o picture.png\" needs none",
                     tuff_last_error());
}

void view_window_close(view_window *window) {
    if (!window) return;
    if (window->connection) window->disconnect(window->connection);
    glfw.Terminate();
    free(window->events.dropped);
    free(window);
}

void view_window_show(view_window *window) {
    glfw.ShowWindow(window->handle);
}

tuff_window view_window_native(const view_window *window) {
    if (glfw.GetPlatform() == GLFW_PLATFORM_WAYLAND)
        return (tuff_window){.wayland = {glfw.GetWaylandDisplay(), glfw.GetWaylandWindow(window->handle)}};
    return (tuff_window){.xcb = {window->connection, (uint32_t)glfw.GetX11Window(window->handle)}};
}

void view_window_set_title(view_window *window, const char *utf8) {
    glfw.SetWindowTitle(window->handle, utf8);
}

view_events view_window_poll(view_window *window, double seconds) {
    if (seconds == 0)
        glfw.PollEvents();
    else if (isinf(seconds))
        glfw.WaitEvents();
    else
        glfw.WaitEventsTimeout(seconds);
    view_events events = window->events;
    window->events = (view_events){0};
    int width = 0, height = 0;
    if (!glfw.GetWindowAttrib(window->handle, GLFW_ICONIFIED)) glfw.GetFramebufferSize(window->handle, &width, &height);
    events.width = (uint32_t)width;
    events.height = (uint32_t)height;
    events.closed = glfw.WindowShouldClose(window->handle);
    return events;
}
