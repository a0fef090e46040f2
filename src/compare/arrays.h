// Compares one array with another: opens them so that they fit, reads them, and gives the verdict.
#pragma once

#include "compare/operands.h"
#include "compare/outcome.h"
#include "engine/engine.h"

// All zeros is closed.
struct array_pair {
    struct array arrays[2];
    bool columns_agree;             // the shapes may then differ only in their rows
    bool borrows_shape[2];          // raw data, cut into the other side's rows
    struct source *byte_sources[2]; // of files that no input has open
    struct findings findings;
};

// array_pair_close() follows these, whatever they return.
bool array_pair_open(struct array_pair *pair, struct operand *operands, const size_t *indices,
                     const struct read_options *read, struct error *error);
bool array_pair_open_bytes(struct array_pair *pair, const char *const *paths, struct error *error);
void array_pair_close(struct array_pair *pair);

bool array_pair_read(struct array_pair *pair, const struct compare_options *options,
                     const struct engine *engine, struct error *error);

// For a pair that has been read, or merged from shards. The outcome's `options` and `label` are set.
bool array_pair_conclude(struct array_pair *pair, struct outcome *outcome, struct error *error);
