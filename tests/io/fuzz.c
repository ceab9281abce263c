// A libFuzzer target for the format that FUZZ_ENDING names. docs/contributing.md says how to run it.
#include "io/bytes.h"
#include "io/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    // This would go to assimp's reader of FBX, which leaks on some errors and is not what the targets are for.
    if (bytes_start_with(bytes_without_bom((tuff_bytes){bytes, size}), "; FBX")) return -1;
    exercise(FUZZ_ENDING, bytes, size);
    return 0;
}
