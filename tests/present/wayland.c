// The viewer and the examples under a Weston of the test's own, which makes each window fill its screen.
//
// The toolchain's lavapipe has no Wayland surfaces, so with it only the way to X11 is tested.
#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "desktop.h"

enum { WIDTH = 160, HEIGHT = 120, ORANGE = 0xff8000, BLUE = 0x0080ff };
enum { NIGHT = 0x19273f }; // the cube's background, (0.01, 0.02, 0.05), in sRGB

static program compositor;

// Its socket is in the test's folder.
static void start_compositor(void) {
    char folder[512];
    desktop();
    assert_non_null(getcwd(folder, sizeof folder));
    setenv("XDG_RUNTIME_DIR", folder, 1);
    setenv("XDG_PICTURES_DIR", folder, 1);
    setenv("WAYLAND_DISPLAY", "wayland-test", 1);
    setenv("XDG_SESSION_TYPE", "wayland", 1);
    setenv("SDL_VIDEO_DRIVER", "wayland", 1);
    const char *const arguments[] = {"--backend=headless-backend.so",
                                     "--shell=kiosk-shell.so",
                                     "--socket=wayland-test",
                                     "--width=160",
                                     "--height=120",
                                     "--use-pixman",
                                     "--no-config",
                                     "--debug", // which allows screenshots
                                     NULL};
    desktop_start_server("weston", arguments, &compositor);
    desktop_await(access("wayland-test", F_OK) == 0 || !program_is_running(&compositor));
    assert_true(program_is_running(&compositor));
}

static int stop_compositor(void **state) {
    desktop_end(&compositor, SIGTERM);
    return desktop_after_each(state);
}

static int is_picture(const struct dirent *entry) {
    return strstr(entry->d_name, ".png") != NULL;
}

// How many of the screen's pixels have this colour.
static uint32_t area_of(uint32_t color) {
    if (program_run(&(program_desc){"weston-screenshooter", .on_path = true})) fail_msg("%s", tuff_last_error());
    struct dirent **names;
    assert_int_equal(scandir(".", &names, is_picture, NULL), 1);
    const tuff_image *screen = load_picture(names[0]->d_name);
    remove(names[0]->d_name);
    free(names[0]);
    free((void *)names);
    const uint8_t *pixels = screen->pixels, rgb[] = {(uint8_t)(color >> 16), (uint8_t)(color >> 8), (uint8_t)color};
    uint32_t area = 0;
    for (size_t i = 0; i < (size_t)screen->width * screen->height; i++)
        area += memcmp(pixels + i * screen->channels, rgb, sizeof rgb) == 0;
    return area;
}

// The square is half as high as the window, which only Weston enlarges.
static void the_viewer_fills_a_wayland_window_or_moves_to_x11(void **state) {
    (void)state;
    start_compositor();
    write_square();
    const char *const arguments[] = {"view",      "square.gltf",    "--size=100x100", "--eye=0,0,2",
                                     "--ortho=2", "--target=0,0,0", "--tonemap=none", NULL};
    desktop_launch("tuff", arguments);
    desktop_await(desktop_window_titled("square.gltf") || area_of(ORANGE) == HEIGHT * HEIGHT / 4);
    xcb_window_t moved = desktop_window_titled("square.gltf");
    print_message("the viewer is on %s\n", moved ? "X11" : "Wayland");
    if (moved) desktop_await(desktop_color(moved, 25, 25) == ORANGE && desktop_color(moved, 24, 25) != ORANGE);
    if (moved) desktop_quit(moved, NULL);
    if (!moved) desktop_assert_quiet(NULL);
}

// Skips the test if the example is refused for want of Wayland surfaces.
static void await_example(const char *name, bool (*is_shown)(void)) {
    start_compositor();
    const program *run = desktop_launch(name, NULL);
    for (int tries = 0; program_is_running(run) && !is_shown(); tries++) assert_true(tries < 2000);
    if (!program_is_running(run)) {
        assert_contains(desktop_printed(1), "cannot show");
        print_message("skipped: the driver cannot show Wayland windows\n");
        skip();
    }
    desktop_assert_quiet(NULL);
}

static bool cube_is_shown(void) {
    uint32_t around = area_of(NIGHT);
    return around > WIDTH * HEIGHT / 2 && around < WIDTH * HEIGHT * 9 / 10;
}

static bool one_color_is_shown(void) {
    return area_of(ORANGE) == WIDTH * HEIGHT || area_of(BLUE) == WIDTH * HEIGHT;
}

static void the_glfw_example_shows_its_cube(void **state) {
    (void)state;
    await_example("example_window", cube_is_shown);
}

static void the_sdl_example_fills_the_screen(void **state) {
    (void)state;
    await_example("example_two_windows", one_color_is_shown);
}

#define WAYLAND_TEST(test) cmocka_unit_test_setup_teardown(test, driver_enter_folder, stop_compositor)

int main(void) {
    const struct CMUnitTest tests[] = {
        WAYLAND_TEST(the_viewer_fills_a_wayland_window_or_moves_to_x11),
        WAYLAND_TEST(the_glfw_example_shows_its_cube),
        WAYLAND_TEST(the_sdl_example_fills_the_screen),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    desktop_close();
    return failed;
}
