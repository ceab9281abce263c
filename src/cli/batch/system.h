// tuff batch's calls to the operating system: worker processes, locks, and whole folders.
#ifndef TUFF_CLI_BATCH_SYSTEM_H
#define TUFF_CLI_BATCH_SYSTEM_H

#include <stdio.h>
#include <sys/types.h>
#include <tuff/status.h>

typedef struct child {
    pid_t id; // 0 if there is none
    int channel;
} child;

// The child is a copy of this process, which must have one thread. It ends with `run`, or with its parent.
tuff_status child_start(child *started, void (*run)(void *argument, int channel), void *argument);

void child_kill(const child *running);

// Closes the channel, and waits for the child to end. Gives the signal that ended it, or 0.
int child_finish(child *running);

// Waits until a channel can be read or the time is up. Children that do not exist are skipped.
void children_wait(const child *children, size_t count, int milliseconds, bool *readable);

// False if the other side is gone.
bool channel_send(int channel, const void *bytes, size_t size);
bool channel_receive(int channel, void *bytes, size_t size);

uint64_t resident_bytes(pid_t process); // 0 is this one
uint64_t physical_memory_bytes(void);

// Holds the file's lock until `*handle` is released, or this process and its children have all ended. TUFF_TIMEOUT if
// another keeps it.
tuff_status lock_take(const char *path, int *handle);
void lock_release(int handle);

bool is_link(const char *path);
tuff_status remove_tree(const char *path); // follows no link; nothing there is fine
tuff_status move_path(const char *from, const char *to);
tuff_status cut_file(FILE *file, uint64_t size);

#endif
