// Drives the real programs from cmocka tests, each test in an empty folder of its own, with validation on.
#ifndef TUFF_TESTS_CLI_DRIVER_H
#define TUFF_TESTS_CLI_DRIVER_H

#include <cmocka.h>
#include <tuff/io.h>

#include "programs/programs.h"

int driver_enter_folder(void **state);
int driver_leave_folder(void **state);
#define DRIVER_TEST(test) cmocka_unit_test_setup_teardown(test, driver_enter_folder, driver_leave_folder)

// Skips the test, or fails it in CI, if `tuff info` finds no device.
void require_device(void);

// `command` is a program's name and its arguments, with spaces between them. The run lasts until the next one.
program *start_command(const char *command);
const program *finish_command(void);

// Status 0, and no warning or error.
const program *succeeds(const char *command);

// This status, a message that holds `text`, and the folder's names as they were.
void fails(const char *command, int status, const char *text);

// The folder's names in order, with a space after each. The text lasts until the next call.
const char *folder_names(void);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
void assert_file_holds(const char *path, const char *text);
void assert_contains(const char *text, const char *part);

// The latest 32 of each last until the test ends. `shape` is like "4x3".
const tuff_image *load_picture(const char *path);
const void *load_array(const char *path, char kind, uint32_t item_size, const char *shape);

// square.gltf: an unlit square from -0.5 to 0.5 that faces +Z, in the linear colour (1, 0.2159, 0), which is
// (255, 128, 0) in sRGB. The animation "away" moves it from z = 0 to -2 in two seconds, the orthographic camera "near"
// looks at it from z = 3 with a height of 4, and the scene "moved" has it at z = -5.
void write_square(void);

#endif
