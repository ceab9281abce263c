// The process's one pool of threads, which runs parallel loops and builds pipelines.
//
// Threads start on demand and never end: one that has called a driver would run that driver's destructors of
// thread-local data, perhaps while it closes or after it was unloaded. The child of a fork() begins with an empty pool.
#ifndef TUFF_BASE_THREAD_POOL_H
#define TUFF_BASE_THREAD_POOL_H

#include <tuff/status.h>

// The caller owns a task. The pool does not touch it again once `run` has been called.
typedef struct tuff_task {
    void (*run)(void *argument);
    void *argument;
    struct tuff_task *next;
} tuff_task;

// A task can stay queued while all threads are busy, and for ever if none can be started. So whoever waits for its
// work must be able to do that work too.
TUFF_API void tuff_task_submit(tuff_task *task);

// Takes the task out of the queue. False if it has already started.
TUFF_API bool tuff_task_cancel(tuff_task *task);

#endif
