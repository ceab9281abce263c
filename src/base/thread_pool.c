#include "base/thread_pool.h"

#include "base/os.h"

// Threads beyond one a core let tasks start while others block, on files or in a driver.
enum { SPARE_THREADS = 32 };

static struct thread_pool {
    tuff_mutex lock;
    tuff_condition has_task;
    tuff_task *first;
    uint32_t queued, threads, idle; // a thread counts as idle from its start until it takes a task
} pool;

// After a fork the other threads are gone, and one of them may have held the lock.
static void reset(void) {
    pool = (struct thread_pool){0};
    tuff_mutex_init(&pool.lock);
    tuff_condition_init(&pool.has_task);
}

static void start(void) {
    reset();
    tuff_os_after_fork(reset);
}

static void run_tasks(void *unused) {
    (void)unused;
    tuff_mutex_lock(&pool.lock);
    for (;;) {
        while (!pool.first) tuff_condition_wait(&pool.has_task, &pool.lock);
        pool.idle--;
        tuff_task task = *pool.first;
        pool.first = task.next;
        pool.queued--;
        tuff_mutex_unlock(&pool.lock);
        task.run(task.argument);
        tuff_mutex_lock(&pool.lock);
        pool.idle++;
    }
}

// The link that points at `task`, or the queue's last link.
static tuff_task **link_to(const tuff_task *task) {
    tuff_task **link = &pool.first;
    while (*link && *link != task) link = &(*link)->next;
    return link;
}

static void lock_pool(void) {
    static tuff_once started = TUFF_ONCE_INITIALIZER;
    tuff_os_once(&started, start);
    tuff_mutex_lock(&pool.lock);
}

void tuff_task_submit(tuff_task *task) {
    static tuff_thread worker = {.run = run_tasks};
    lock_pool();
    task->next = NULL;
    *link_to(NULL) = task;
    if (++pool.queued <= pool.idle) {
        tuff_condition_wake_one(&pool.has_task);
    } else if (pool.threads < tuff_os_core_count() + SPARE_THREADS && tuff_thread_start_detached(&worker)) {
        pool.threads++;
        pool.idle++;
    }
    tuff_mutex_unlock(&pool.lock);
}

bool tuff_task_cancel(tuff_task *task) {
    lock_pool();
    tuff_task **link = link_to(task);
    bool is_queued = *link != NULL;
    if (is_queued) {
        *link = task->next;
        pool.queued--;
    }
    tuff_mutex_unlock(&pool.lock);
    return is_queued;
}
