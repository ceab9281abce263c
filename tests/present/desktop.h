// An X server of the test's own, and a user who sits at it.
#ifndef TUFF_TESTS_PRESENT_DESKTOP_H
#define TUFF_TESTS_PRESENT_DESKTOP_H

#include <xcb/xcb.h>

#include "cli/driver.h"

enum { DESKTOP_SIDE = 800 };
enum { DESKTOP_LEFT = 1, DESKTOP_RIGHT = 3, DESKTOP_WHEEL_UP = 4, DESKTOP_ESCAPE = 0xff1b };

// Starts Xvfb on first use, and points DISPLAY at it. Without Xvfb or a device the test is skipped, or fails in CI.
xcb_connection_t *desktop(void);
void desktop_close(void);

// For a further display server, whose absence counts like Xvfb's. Ending one that was never started does nothing.
void desktop_start_server(const char *name, const char *const *arguments, program *run);
void desktop_end(program *run, int signal_number);

// Starts a program on it with validation on. `arguments` ends with NULL. The teardown ends what a failed test leaves.
const program *desktop_launch(const char *name, const char *const *arguments);
int desktop_after_each(void **state);
#define DESKTOP_TEST(test) cmocka_unit_test_setup_teardown(test, driver_enter_folder, desktop_after_each)

// It has printed no warning, nor any error but `expected_error`, which may be NULL.
void desktop_assert_quiet(const char *expected_error);

// Presses Escape, and expects status 0 and the same.
void desktop_quit(xcb_window_t window, const char *expected_error);

// Polls until the condition holds. The limit is only there to end a test that would hang.
#define desktop_await(condition)                                                                                       \
    for (uint32_t polls_ = 0; !(condition); polls_++) desktop_pause(polls_, #condition)
void desktop_pause(uint32_t polls, const char *condition);

// What the launched program has printed so far: 0 is standard output. It lasts until the next call.
const char *desktop_printed(int stream);

// A window whose title holds the text. The first gives XCB_NONE if there is none, and the second waits.
xcb_window_t desktop_window_titled(const char *part);
xcb_window_t desktop_find(const char *part_of_title);

void desktop_resize(xcb_window_t window, uint32_t width, uint32_t height);
void desktop_press(xcb_window_t window, uint32_t keysym);
void desktop_drag(xcb_window_t window, uint8_t button, int16_t dx, int16_t dy); // from (20, 20) in the window
void desktop_drop(xcb_window_t window, const char *name);                       // of a file in the test's folder

// What the window shows, as four channels of U8. It lasts until the next call. With TUFF_TEST_PICTURES=FOLDER,
// desktop_keep saves it there for a person to look at.
const tuff_image *desktop_grab(xcb_window_t window);
void desktop_keep(xcb_window_t window, const char *name);

// As 0xRRGGBB.
uint32_t desktop_color(xcb_window_t window, uint32_t x, uint32_t y);

#endif
