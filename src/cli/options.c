#include "cli/options.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum { LONGEST_GUESS = 40, HELP_COLUMN = 30, HELP_WIDTH = 100 };

// Edits between two words, where swapping neighbours counts as one.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_GUESS + 1][LONGEST_GUESS + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) cost[i][0] = i;
    for (size_t j = 0; j <= b_length; j++) cost[0][j] = j;
    for (size_t i = 1; i <= a_length; i++)
        for (size_t j = 1; j <= b_length; j++) {
            size_t best = TUFF_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = TUFF_MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = TUFF_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[a_length][b_length];
}

void cli_guess_offer(cli_guess *guess, const char *candidate) {
    size_t length = strlen(candidate);
    if (guess->length > LONGEST_GUESS || length > LONGEST_GUESS) return;
    size_t distance = edit_distance(guess->word, guess->length, candidate, length);
    size_t shared = TUFF_MIN(guess->length, length);
    bool same_start = shared >= 3 && strncmp(guess->word, candidate, shared) == 0;
    bool close = same_start || distance <= TUFF_MAX(guess->length / 3, 1);
    if (close && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}

static void print_option(const cli_option *option) {
    int column = option->letter ? printf("  -%c, --%s", option->letter, option->name) : printf("  --%s", option->name);
    if (option->value) column += printf(" %s", option->value);
    if (column + 2 > HELP_COLUMN) column = HELP_WIDTH;
    for (const char *word = option->help; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column + 1 + length > HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", TUFF_MAX(HELP_COLUMN - column, 1), "", length, word);
        word += length;
    }
    putchar('\n');
}

static void print_help(const cli_syntax *syntax) {
    printf("Usage: %s\n\n%s\n", syntax->usage, syntax->about);
    const char *title = "";
    for (size_t g = 0; g < syntax->group_count; g++) {
        const cli_group *group = &syntax->groups[g];
        if (strcmp(title, group->title) != 0) printf("\n%s:\n", group->title);
        title = group->title;
        for (size_t i = 0; i < group->count; i++) print_option(&group->options[i]);
    }
}

// `word` starts with a dash, and its first `length` bytes are the option.
static tuff_status find_option(const cli_syntax *syntax, const char *word, size_t length, const cli_option **found,
                               const cli_group **group) {
    size_t dashes = word[1] == '-' ? 2 : 1;
    cli_guess guess = {.word = word + dashes, .length = length - dashes};
    for (size_t g = 0; g < syntax->group_count; g++)
        for (size_t i = 0; i < syntax->groups[g].count; i++) {
            const cli_option *option = &syntax->groups[g].options[i];
            bool by_name = strlen(option->name) == guess.length && !strncmp(option->name, guess.word, guess.length);
            if (dashes == 2 ? by_name : length == 2 && option->letter == word[1]) {
                *found = option;
                *group = &syntax->groups[g];
                return TUFF_OK;
            }
            cli_guess_offer(&guess, option->name);
        }
    cli_guess_offer(&guess, "help");
    if (!guess.best) return TUFF_FAIL(TUFF_ERROR_USAGE, "unknown option %.*s", (int)length, word);
    return TUFF_FAIL(TUFF_ERROR_USAGE, "unknown option %.*s; did you mean --%s?", (int)length, word, guess.best);
}

// Reads the option at words[*at], and leaves `*at` on the last word that it took.
static tuff_status parse_option(const cli_syntax *syntax, int count, char **words, int *at) {
    const char *word = words[*at];
    size_t length = strcspn(word, "=");
    const char *text = word[length] ? word + length + 1 : NULL;
    const cli_option *option;
    const cli_group *group;
    TUFF_TRY(find_option(syntax, word, length, &option, &group));
    if (!option->value && text) return TUFF_FAIL(TUFF_ERROR_USAGE, "--%s takes no value", option->name);
    if (option->value && !text && *at + 1 < count) text = words[++*at];
    if (option->value && (!text || !*text))
        return TUFF_FAIL(TUFF_ERROR_USAGE, "%.*s needs a value: %s", (int)length, word, option->value);
    tuff_status status = option->parse(option, text, (char *)group->target + option->offset);
    if (status != TUFF_OK)
        return TUFF_FAIL(status, "%.*s %s: %s", (int)length, word, text ? text : "", tuff_last_error());
    if (syntax->on_option) syntax->on_option(syntax->user, group, option, text);
    return TUFF_OK;
}

tuff_status cli_parse(const cli_syntax *syntax, int count, char **words, const char **operand) {
    const char *taken = NULL;
    bool options_ended = false;
    for (int at = 0; at < count; at++) {
        const char *word = words[at];
        if (options_ended || word[0] != '-' || !word[1]) {
            if (!syntax->operand) return TUFF_FAIL(TUFF_ERROR_USAGE, "unexpected argument \"%s\"", word);
            if (taken)
                return TUFF_FAIL(TUFF_ERROR_USAGE, "expected one %s, but got \"%s\" and \"%s\"", syntax->operand, taken,
                                 word);
            taken = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(syntax);
            return TUFF_CANCELLED;
        } else {
            TUFF_TRY(parse_option(syntax, count, words, &at));
        }
    }
    if (!syntax->operand) return TUFF_OK;
    *operand = taken;
    return taken ? TUFF_OK : TUFF_FAIL(TUFF_ERROR_USAGE, "%s is missing: %s", syntax->operand, syntax->usage);
}
