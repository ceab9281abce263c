// Facts about a model, as the JSON that several commands print.
#ifndef TUFF_CLI_FACTS_H
#define TUFF_CLI_FACTS_H

#include <jansson.h>
#include <tuff/io.h>

json_t *cli_name_json(const char *name); // null for NULL
json_t *cli_vector_json(const double vector[3]);

// The scene is one that was loaded.
json_t *cli_counts_json(const tuff_scene *scene);

// For a load's on_message; `user` is a JSON array.
tuff_message_fn cli_collect_warning;

#endif
