// A libFuzzer target for the disk cache's files and the SPIR-V in them. docs/contributing.md says how to run it.
#include <stdlib.h>

#include "exercise.h"
#include "programs/programs.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static char *folder;

static void remove_folder(void) {
    scratch_remove(folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!folder) {
        folder = scratch_create();
        atexit(remove_folder);
    }
    exercise_file(folder, bytes, size);
    exercise_content(bytes, size);
    return 0;
}
