// A small job that uses every kind of object, for tests that make its steps fail or count what they cost.
#ifndef TUFF_TESTS_GPU_JOB_H
#define TUFF_TESTS_GPU_JOB_H

#include "kit.h"

// Never asserts. Gives the first failure, or TUFF_ERROR_DATA for a wrong result, and frees what it made.
tuff_status run_job(tuff_device *gpu);

// Which of the calls fail in turn: all in software, and every fifth on a GPU, where a device takes long to make.
int failure_stride(void);

#endif
