// The two files of a comparison.
#pragma once

#include "compare/findings.h"
#include "compare/options.h"
#include "input/input.h"

// An open file, with read options of its own, since not every option fits both sides.
struct operand {
    struct input input;
    struct read_options read;
};

struct read_options read_options_for(enum side side, const struct read_options *read,
                                     const struct compare_options *options);

// Opens ACTUAL and EXPECTED; `read` is as typed. operands_close() follows, whatever this returns.
bool operands_open(struct operand *operands, const char *const *arguments, const struct read_options *read,
                   const struct compare_options *options, struct error *error);
void operands_close(struct operand *operands);

// Both hold named arrays, and not both were picked by name.
bool operands_match_by_name(const struct operand *operands);

// Fails if either holds several arrays.
bool check_single_arrays(const struct operand *operands, struct error *error);
