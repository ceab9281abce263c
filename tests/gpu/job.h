// A small job that uses every kind of object, for tests that make its steps fail or count what they cost.
#ifndef TUFF_TESTS_GPU_JOB_H
#define TUFF_TESTS_GPU_JOB_H

#include "kit.h"

// Never asserts. Gives the first failure, or TUFF_ERROR_DATA for a wrong result, and frees what it made.
tuff_status run_job(tuff_device *gpu);

#endif
