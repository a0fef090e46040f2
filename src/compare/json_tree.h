// A JSON or JSON Lines file as a cJSON tree in which no number has been rounded.
#pragma once

#include <cJSON.h>

#include "compare/findings.h"
#include "input/input.h"

// By its name, or by starting as an object does.
bool has_json_name(struct span name);
bool is_json(struct input *input);

// An array of the file's documents, for cJSON_Delete(). nullptr on failure.
cJSON *json_tree_read(struct input *input, struct error *error);

// Any node but an array or object that has children. The cell points into the tree.
struct cell json_leaf_cell(const cJSON *leaf);
