#include "desktop.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xcb/xtest.h>

#include "base/os.h"

enum { POLL_NS = 5000000, MOST_POLLS = 24000 };

static program server, launched;
static xcb_connection_t *connection;
static xcb_window_t root;

static const char *text_of(const program *run, int stream) {
    static char text[16384];
    ssize_t size = pread(fileno(run->streams[stream]), text, sizeof text - 1, 0);
    text[size > 0 ? size : 0] = '\0';
    return text;
}

const char *desktop_printed(int stream) {
    return text_of(&launched, stream);
}

void desktop_pause(uint32_t polls, const char *condition) {
    if (launched.id && !program_is_running(&launched))
        fail_msg("the program ended before %s:\n%s", condition, desktop_printed(1));
    if (polls > MOST_POLLS) fail_msg("this never held: %s\n%s", condition, launched.id ? desktop_printed(1) : "");
    tuff_os_sleep_ns(POLL_NS);
}

void desktop_start_server(const char *name, const char *const *arguments, program *run) {
    if (program_start(&(program_desc){name, .on_path = true, .arguments = arguments}, run) == TUFF_OK) return;
    const char *ci = getenv("CI");
    program_free(run);
    if (ci && strcmp(ci, "true") == 0) fail_msg("%s", tuff_last_error());
    print_message("skipped: %s\n", tuff_last_error());
    skip();
}

// The server picks a free display and prints its number. It ends with its last client, even if the test crashes.
static void start_xvfb(void) {
    const char *const arguments[] = {"-displayfd", "1",   "-screen",    "0", "800x800x24",
                                     "-nolisten",  "tcp", "-terminate", NULL};
    desktop_start_server("Xvfb", arguments, &server);
    desktop_await(strchr(text_of(&server, 0), '\n') || !program_is_running(&server));
    if (!program_is_running(&server)) fail_msg("Xvfb ended: %s", text_of(&server, 1));
    char name[32];
    snprintf(name, sizeof name, ":%ld", strtol(text_of(&server, 0), NULL, 10));
    setenv("DISPLAY", name, 1);
    setenv("XDG_SESSION_TYPE", "x11", 1); // which keeps GLFW and SDL off the user's own desktop
    setenv("SDL_VIDEO_DRIVER", "x11", 1);
    unsetenv("WAYLAND_DISPLAY");
    connection = xcb_connect(name, NULL);
    assert_int_equal(xcb_connection_has_error(connection), 0);
    root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root;
}

xcb_connection_t *desktop(void) {
    require_device();
    if (!connection) start_xvfb();
    return connection;
}

void desktop_end(program *run, int signal_number) {
    if (run->id && !run->out) {
        kill(run->id, signal_number);
        program_finish(run);
    }
    program_free(run);
}

void desktop_close(void) {
    if (connection) xcb_disconnect(connection);
    desktop_end(&server, SIGTERM);
}

const program *desktop_launch(const char *name, const char *const *arguments) {
    desktop();
    desktop_end(&launched, SIGKILL);
    // Xlib keeps its locale tables for good, and they would count as leaks once GLFW or SDL had unloaded it.
    const char *const variables[] = {"TUFF_VALIDATION=1",
#ifdef __SANITIZE_ADDRESS__
                                     "LD_PRELOAD=libX11.so.6", "ASAN_OPTIONS=verify_asan_link_order=0",
#endif
                                     NULL};
    const program_desc desc = {name, .arguments = arguments, .variables = variables};
    if (program_start(&desc, &launched) != TUFF_OK) fail_msg("%s", tuff_last_error());
    return &launched;
}

int desktop_after_each(void **state) {
    desktop_end(&launched, SIGKILL);
    return driver_leave_folder(state);
}

// With no listener, as in the examples, the validation layer prints to standard output.
void desktop_assert_quiet(const char *expected_error) {
    if (strstr(desktop_printed(0), "Validation")) fail_msg("%s", desktop_printed(0));
    const char *printed = desktop_printed(1), *error = strstr(printed, "tuff: error");
    if (expected_error) assert_contains(error ? error : "", expected_error);
    if (expected_error && error) error = strstr(error + 1, "tuff: error");
    if (error || strstr(printed, "tuff: warning")) fail_msg("%s", printed);
}

void desktop_quit(xcb_window_t window, const char *expected_error) {
    desktop_press(window, DESKTOP_ESCAPE);
    for (uint32_t polls = 0; polls < MOST_POLLS && program_is_running(&launched); polls++) tuff_os_sleep_ns(POLL_NS);
    assert_false(program_is_running(&launched));
    assert_int_equal(program_finish(&launched), TUFF_OK);
    if (launched.status) fail_msg("it ended with status %d:\n%s%s", launched.status, launched.err, launched.out);
    desktop_assert_quiet(expected_error);
    desktop_end(&launched, 0);
}

static xcb_atom_t atom(const char *name) {
    xcb_intern_atom_reply_t *reply =
        xcb_intern_atom_reply(connection, xcb_intern_atom(connection, 0, (uint16_t)strlen(name), name), NULL);
    xcb_atom_t found = reply ? reply->atom : XCB_NONE;
    free(reply);
    return found;
}

static bool is_shown_as(xcb_window_t window, const char *part_of_title) {
    char title[512] = "";
    xcb_get_property_reply_t *name = xcb_get_property_reply(
        connection, xcb_get_property(connection, 0, window, atom("_NET_WM_NAME"), XCB_ATOM_ANY, 0, 127), NULL);
    if (name) memcpy(title, xcb_get_property_value(name), (size_t)xcb_get_property_value_length(name));
    xcb_get_window_attributes_reply_t *facts =
        xcb_get_window_attributes_reply(connection, xcb_get_window_attributes(connection, window), NULL);
    bool is_shown = facts && facts->map_state == XCB_MAP_STATE_VIEWABLE;
    free(name);
    free(facts);
    return is_shown && strstr(title, part_of_title);
}

xcb_window_t desktop_window_titled(const char *part) {
    xcb_query_tree_reply_t *tree = xcb_query_tree_reply(connection, xcb_query_tree(connection, root), NULL);
    xcb_window_t found = XCB_NONE;
    for (int i = 0; tree && i < xcb_query_tree_children_length(tree); i++)
        if (is_shown_as(xcb_query_tree_children(tree)[i], part)) found = xcb_query_tree_children(tree)[i];
    free(tree);
    return found;
}

xcb_window_t desktop_find(const char *part_of_title) {
    for (uint32_t polls = 0;; polls++) {
        xcb_window_t window = desktop_window_titled(part_of_title);
        if (window) return window;
        desktop_pause(polls, part_of_title);
    }
}

static void synchronize(void) {
    free(xcb_get_input_focus_reply(connection, xcb_get_input_focus(connection), NULL));
}

void desktop_resize(xcb_window_t window, uint32_t width, uint32_t height) {
    xcb_configure_window(connection, window, XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT,
                         (uint32_t[]){width, height});
    synchronize();
}

static void fake(uint8_t type, uint8_t detail, int16_t x, int16_t y) {
    xcb_test_fake_input(connection, type, detail, XCB_CURRENT_TIME, XCB_NONE, x, y, 0);
    synchronize();
}

void desktop_press(xcb_window_t window, uint32_t keysym) {
    const xcb_setup_t *setup = xcb_get_setup(connection);
    uint8_t count = (uint8_t)(setup->max_keycode - setup->min_keycode), index = 0;
    xcb_get_keyboard_mapping_reply_t *map = xcb_get_keyboard_mapping_reply(
        connection, xcb_get_keyboard_mapping(connection, setup->min_keycode, count), NULL);
    while (map && index < count &&
           xcb_get_keyboard_mapping_keysyms(map)[(size_t)index * map->keysyms_per_keycode] != keysym)
        index++;
    free(map);
    assert_true(index < count);
    xcb_set_input_focus(connection, XCB_INPUT_FOCUS_POINTER_ROOT, window, XCB_CURRENT_TIME);
    fake(XCB_KEY_PRESS, (uint8_t)(setup->min_keycode + index), 0, 0);
    fake(XCB_KEY_RELEASE, (uint8_t)(setup->min_keycode + index), 0, 0);
    tuff_os_sleep_ns(30000000); // GLFW takes the same key within 20 ms for one that is held
}

void desktop_drag(xcb_window_t window, uint8_t button, int16_t dx, int16_t dy) {
    xcb_warp_pointer(connection, XCB_NONE, window, 0, 0, 0, 0, 20, 20);
    fake(XCB_BUTTON_PRESS, button, 0, 0);
    xcb_warp_pointer(connection, XCB_NONE, XCB_NONE, 0, 0, 0, 0, dx, dy);
    fake(XCB_BUTTON_RELEASE, button, 0, 0);
}

static void send_message(xcb_window_t to, const char *type, xcb_window_t from, uint32_t second, uint32_t third) {
    xcb_client_message_event_t message = {XCB_CLIENT_MESSAGE, 32, .window = to, .type = atom(type),
                                          .data.data32 = {from, second, third}};
    xcb_send_event(connection, 0, to, 0, (const char *)&message);
    synchronize();
}

static bool answer_request(const char *uri) {
    xcb_selection_request_event_t *request = (xcb_selection_request_event_t *)xcb_poll_for_event(connection);
    bool is_request = request && (request->response_type & 127) == XCB_SELECTION_REQUEST;
    if (is_request) {
        xcb_change_property(connection, XCB_PROP_MODE_REPLACE, request->requestor, request->property, request->target,
                            8, (uint32_t)strlen(uri), uri);
        union {
            xcb_selection_notify_event_t event;
            char bytes[32];
        } reply = {{XCB_SELECTION_NOTIFY, .time = request->time, .requestor = request->requestor,
                    .selection = request->selection, .target = request->target, .property = request->property}};
        xcb_send_event(connection, 0, request->requestor, 0, reply.bytes);
        synchronize();
    }
    free(request);
    return is_request;
}

// The source's side of XDND, version 5.
void desktop_drop(xcb_window_t window, const char *name) {
    char folder[512], uri[1024];
    assert_non_null(getcwd(folder, sizeof folder));
    snprintf(uri, sizeof uri, "file://%s/%s\r\n", folder, name);
    xcb_window_t source = xcb_generate_id(connection);
    xcb_create_window(connection, 0, source, root, 0, 0, 1, 1, 0, XCB_WINDOW_CLASS_INPUT_ONLY, 0, 0, NULL);
    xcb_set_selection_owner(connection, source, atom("XdndSelection"), XCB_CURRENT_TIME);
    send_message(window, "XdndEnter", source, 5u << 24, atom("text/uri-list"));
    send_message(window, "XdndPosition", source, 0, 0);
    send_message(window, "XdndDrop", source, 0, XCB_CURRENT_TIME);
    desktop_await(answer_request(uri));
}

const tuff_image *desktop_grab(xcb_window_t window) {
    static uint8_t pixels[DESKTOP_SIDE * DESKTOP_SIDE][4];
    static tuff_image image;
    xcb_get_geometry_reply_t *box = xcb_get_geometry_reply(connection, xcb_get_geometry(connection, window), NULL);
    image = (tuff_image){.width = box ? box->width : 0,
                         .height = box ? box->height : 0,
                         .channels = 4,
                         .type = TUFF_PIXEL_U8,
                         .pixels = pixels};
    free(box);
    xcb_get_image_cookie_t asked = xcb_get_image(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, window, 0, 0,
                                                 (uint16_t)image.width, (uint16_t)image.height, UINT32_MAX);
    xcb_get_image_reply_t *reply = xcb_get_image_reply(connection, asked, NULL);
    assert_non_null(reply);
    const uint8_t *bgra = xcb_get_image_data(reply);
    for (uint32_t i = 0; i < image.width * image.height; i++, bgra += 4)
        memcpy(pixels[i], (uint8_t[]){bgra[2], bgra[1], bgra[0], 255}, 4);
    free(reply);
    return &image;
}

void desktop_keep(xcb_window_t window, const char *name) {
    const char *folder = getenv("TUFF_TEST_PICTURES");
    char *path = folder ? tuff_os_format("%s/%s.png", folder, name) : NULL;
    if (path) assert_int_equal(tuff_image_save(path, desktop_grab(window)), TUFF_OK);
    free(path);
}

uint32_t desktop_color(xcb_window_t window, uint32_t x, uint32_t y) {
    const tuff_image *image = desktop_grab(window);
    assert_true(x < image->width && y < image->height);
    const uint8_t *rgb = (const uint8_t *)image->pixels + 4 * ((size_t)y * image->width + x);
    return (uint32_t)rgb[0] << 16 | (uint32_t)rgb[1] << 8 | rgb[2];
}
