// Compares one array with another: opens them so that they fit, reads them, and gives the verdict.
#pragma once

#include "compare/outcome.h"
#include "engine/engine.h"
#include "input/input.h"

// An open file, with read options of its own, since not every option fits both sides.
struct operand {
    struct input input;
    struct read_options read;
};

// All zeros is closed.
struct array_pair {
    struct array arrays[2];
    bool columns_agree;             // the shapes may then differ only in their rows
    bool borrows_shape[2];          // raw data, cut into the other side's rows
    struct source *byte_sources[2]; // of files that no input has open
    struct findings findings;
};

struct read_options read_options_for(enum side side, const struct read_options *read,
                                     const struct compare_options *options);

// Work that gives the card nothing to do still fails under --device gpu if there is none.
bool require_device(const struct engine *engine, struct error *error);

// Opens ACTUAL and EXPECTED; `read` is as typed. operands_close() follows, whatever this returns.
bool operands_open(struct operand *operands, const char *const *arguments, const struct read_options *read,
                   const struct compare_options *options, struct error *error);
void operands_close(struct operand *operands);

// Both hold named arrays, and not both were picked by name.
bool operands_match_by_name(const struct operand *operands);

// Fails if either holds several arrays.
bool check_single_arrays(const struct operand *operands, struct error *error);

// array_pair_close() follows these, whatever they return.
bool array_pair_open(struct array_pair *pair, struct operand *operands, const size_t *indices,
                     const struct read_options *read, struct error *error);
bool array_pair_open_bytes(struct array_pair *pair, const char *const *paths, struct error *error);
void array_pair_close(struct array_pair *pair);

bool array_pair_read(struct array_pair *pair, const struct compare_options *options,
                     const struct engine *engine, struct error *error);

// For a pair that has been read, or merged from shards. The outcome's `options` and `label` are set.
bool array_pair_conclude(struct array_pair *pair, struct outcome *outcome, struct error *error);
