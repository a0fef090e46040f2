// What a partial says of its input: enough to print a result, and to tell it from any other input.
#pragma once

#include "input/array.h"
#include "shard/words.h"

// What every shard of a run must agree on.
void describe_options(struct words *words, const struct read_options *options); // --columns comes first
void describe_array(struct words *words, const struct array *array);
void describe_chunks(struct words *words, const struct array *array); // that has been finished
void describe_files(struct words *words, char *const *files, size_t count);

// What a shard learns only by reading: the number of rows, and the types.
void describe_findings(struct words *words, const struct array *array);

// Gives an array that has a name, a schema and a selection, and cannot be read. Its names point into `words`.
// array_close() follows whatever this returns.
bool rebuild_array(struct words *words, struct array *array, struct error *error);

// In the order of the shards, since only the last is sure to have reached the end.
void apply_findings(struct words *words, uint64_t first_row, struct array *array);
