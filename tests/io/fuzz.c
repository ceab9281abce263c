// A libFuzzer target for the format that FUZZ_ENDING names. docs/formats.md says how to run it.
#include "io/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    exercise(FUZZ_ENDING, bytes, size);
    return 0;
}
