#include "cli/batch/system.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/batch/batch.h"

// The workers of a job that was just killed take a moment to let go of their GPU, and so of the lock.
enum { LOCK_TRIES = 500, LOCK_PAUSE_NS = 10000000, OPEN_FOLDERS = 16 };

static void become_child(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    // When memory runs out, the kernel should take a worker, which costs one model, and not the parent.
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (!score) return;
    fputs("1000", score);
    fclose(score);
}

tuff_status child_start(child *started, void (*run)(void *argument, int channel), void *argument) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return tuff_os_fail("start", "a worker");
    signal(SIGCHLD, SIG_DFL); // ignored, as some launchers leave it, it would hide how a child ended
    fflush(NULL);
    pid_t parent = getpid(), id = fork();
    if (id == 0) {
        close(ends[0]);
        become_child(parent);
        run(argument, ends[1]);
        _exit(0);
    }
    tuff_status status = id > 0 ? TUFF_OK : tuff_os_fail("start", "a worker");
    close(ends[1]);
    if (id > 0)
        *started = (child){id, ends[0]};
    else
        close(ends[0]);
    return status;
}

void child_kill(const child *running) {
    if (running->id != 0) kill(running->id, SIGKILL);
}

int child_finish(child *running) {
    if (running->id == 0) return 0;
    shutdown(running->channel, SHUT_RDWR); // closing would not do: later children hold copies of this end
    int ending = 0;
    while (waitpid(running->id, &ending, 0) < 0 && errno == EINTR) {
    }
    close(running->channel);
    *running = (child){0};
    return WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
}

void children_wait(const child *children, size_t count, int milliseconds, bool *readable) {
    struct pollfd watched[BATCH_MAX_JOBS];
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){.fd = children[i].id ? children[i].channel : -1, .events = POLLIN};
    poll(watched, count, milliseconds);
    for (size_t i = 0; i < count; i++) readable[i] = watched[i].revents != 0;
}

bool channel_send(int channel, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(channel, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        if (sent > 0) done += (size_t)sent;
    }
    return true;
}

bool channel_receive(int channel, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(channel, (char *)bytes + done, size - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) return false;
        if (got > 0) done += (size_t)got;
    }
    return true;
}

uint64_t resident_bytes(pid_t process) {
    char path[64], text[128] = "";
    snprintf(path, sizeof path, "/proc/%ld/statm", (long)(process ? process : getpid()));
    FILE *file = fopen(path, "re");
    if (!file) return 0;
    const char *second = fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    fclose(file);
    return second ? strtoull(second, NULL, 10) * tuff_os_page_size() : 0;
}

uint64_t physical_memory_bytes(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * tuff_os_page_size();
}

tuff_status lock_take(const char *path, int *handle) {
    *handle = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*handle < 0) return tuff_os_fail("create", path);
    for (int i = 0; i < LOCK_TRIES; i++) {
        // Some clusters' file systems have no locks, which is no reason to stop.
        if (flock(*handle, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return TUFF_OK;
        tuff_os_sleep_ns(LOCK_PAUSE_NS);
    }
    lock_release(*handle);
    return TUFF_FAIL(TUFF_TIMEOUT, "another tuff batch is at work on the same files; it holds %s", path);
}

void lock_release(int handle) {
    close(handle);
}

bool is_link(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

tuff_status remove_tree(const char *path) {
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT
               ? TUFF_OK
               : tuff_os_fail("remove", path);
}

tuff_status move_path(const char *from, const char *to) {
    return rename(from, to) == 0 ? TUFF_OK : tuff_os_fail("write", to);
}

tuff_status cut_file(FILE *file, uint64_t size) {
    return ftruncate(fileno(file), (off_t)size) == 0 ? TUFF_OK : tuff_os_fail("shorten", "the report");
}
