#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/process.h"
#include "cli/report.h"

typedef struct command {
    const char *name;
    cli_command_fn *run;
    const char *summary;
} command;

static const command commands[] = {
    {"render", cli_render, "turn a model into a picture"},
    {"view", cli_view, "show a model in a window"},
    {"batch", cli_batch, "render many models, or many views of each"},
    {"inspect", cli_inspect, "check a model and list what it holds"},
    {"run", cli_run, "run a GLSL compute shader over NumPy arrays"},
    {"info", cli_info, "list the GPUs and what they can do"},
};

static void print_usage(FILE *to) {
    fputs("Usage: tuff COMMAND [options]\n\n", to);
    for (size_t i = 0; i < TUFF_COUNT(commands); i++) fprintf(to, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\nFor example: tuff render model.glb -o picture.png\n"
          "\"tuff COMMAND --help\" lists a command's options, and \"tuff --version\" prints the version.\n",
          to);
}

static tuff_status find_command(const char *name, const command **found) {
    cli_guess guess = {.word = name, .length = strlen(name)};
    for (size_t i = 0; i < TUFF_COUNT(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            *found = &commands[i];
            return TUFF_OK;
        }
        cli_guess_offer(&guess, commands[i].name);
    }
    if (guess.best) return TUFF_FAIL(TUFF_ERROR_USAGE, "unknown command \"%s\"; did you mean %s?", name, guess.best);
    if (strpbrk(name, "./"))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "a command must come before %s, such as render, view or inspect", name);
    return TUFF_FAIL(TUFF_ERROR_USAGE, "unknown command \"%s\"", name);
}

static tuff_status run(int count, char **words, const command **chosen) {
    if (strcmp(words[0], "--version") == 0) {
        printf("tuff %d.%d.%d\n", TUFF_VERSION_MAJOR, TUFF_VERSION_MINOR, TUFF_VERSION_PATCH);
        return TUFF_OK;
    }
    if (strcmp(words[0], "help") != 0 && strcmp(words[0], "--help") != 0 && strcmp(words[0], "-h") != 0) {
        TUFF_TRY(find_command(words[0], chosen));
        return (*chosen)->run(count - 1, words + 1);
    }
    if (count == 1) {
        print_usage(stdout);
        return TUFF_OK;
    }
    TUFF_TRY(find_command(words[1], chosen));
    return (*chosen)->run(1, (char *[]){"--help"});
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return 2;
    }
    cli_process_start();
    const command *chosen = NULL;
    tuff_status status = run(argc - 1, argv + 1, &chosen);
    int exit_status = cli_exit_status(status);
    if (status == TUFF_ERROR_USAGE)
        fprintf(stderr, "See \"tuff %s%s--help\".\n", chosen ? chosen->name : "", chosen ? " " : "");
    return exit_status;
}
