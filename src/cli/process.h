// The program's own calls to the operating system: what a library must leave to its caller.
#ifndef TUFF_CLI_PROCESS_H
#define TUFF_CLI_PROCESS_H

#include <tuff/status.h>

// Call before any thread starts.
void cli_process_start(void);

// Between these, Ctrl-C and other requests to end are only noted. Releasing ends the program if one came.
void cli_interrupts_hold(void);
bool cli_interrupted(void);
void cli_interrupts_release(void);

bool cli_errors_go_to_a_terminal(void);

// Whether the two paths lead to one file that exists.
bool cli_same_file(const char *a, const char *b);

// Whether this user may write to the existing file or folder at `path`. The error names `shown`.
tuff_status cli_check_writable(const char *path, const char *shown);

#endif
