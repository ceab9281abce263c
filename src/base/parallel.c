#include "base/parallel.h"

#include <stdatomic.h>
#include <stdio.h>

#include "base/error.h"
#include "base/os.h"
#include "base/sizes.h"

enum { MAX_THREADS = 64 };

typedef struct job_queue {
    tuff_job_fn *job;
    void *context;
    size_t count;
    atomic_size_t next;
    tuff_mutex lock; // guards the failure below
    size_t failed_index;
    tuff_status status;
    char message[TUFF_ERROR_CAPACITY];
} job_queue;

static void run_jobs(void *argument) {
    job_queue *queue = argument;
    for (size_t i = queue->next++; i < queue->count; i = queue->next++) {
        tuff_status status = queue->job(queue->context, i);
        if (status == TUFF_OK) continue;
        queue->next = queue->count;
        tuff_mutex_lock(&queue->lock);
        if (i < queue->failed_index) {
            queue->failed_index = i;
            queue->status = status;
            snprintf(queue->message, sizeof queue->message, "%s", tuff_last_error());
        }
        tuff_mutex_unlock(&queue->lock);
    }
}

tuff_status tuff_parallel_for(size_t count, uint32_t threads, tuff_job_fn *job, void *context) {
    job_queue queue = {.job = job, .context = context, .count = count, .failed_index = SIZE_MAX};
    size_t wanted = threads ? threads : tuff_os_core_count();
    wanted = TUFF_MIN(TUFF_MIN(wanted, count), MAX_THREADS);
    tuff_mutex_init(&queue.lock);

    // A thread that fails to start costs only speed.
    tuff_thread workers[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < wanted && tuff_thread_start(&workers[started], run_jobs, &queue) == TUFF_OK) started++;
    run_jobs(&queue);
    while (started > 0) tuff_thread_join(&workers[--started]);

    tuff_mutex_destroy(&queue.lock);
    return queue.status == TUFF_OK ? TUFF_OK : TUFF_FAIL(queue.status, "%s", queue.message);
}
