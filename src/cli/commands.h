// Each command gets the words after its name. On failure the program prints the last error, and the status chooses the
// exit status: 2 for TUFF_ERROR_USAGE, 3 for TUFF_ERROR_NO_DEVICE, 1 for the rest.
#ifndef TUFF_CLI_COMMANDS_H
#define TUFF_CLI_COMMANDS_H

#include <tuff/status.h>

typedef tuff_status cli_command_fn(int count, char **words);

cli_command_fn cli_render;
cli_command_fn cli_view;
cli_command_fn cli_batch;
cli_command_fn cli_inspect;
cli_command_fn cli_run;
cli_command_fn cli_info;

#endif
