// --concat and --stack: many files read as one array. An error names the file at fault.
#pragma once

#include "input/input.h"

// All of this must outlive the array.
struct joined_files {
    char *const *names;
    size_t count;
    bool stacks;                        // along a new first axis, not by rows
    const struct read_options *options; // --shape applies to each file, and --columns to the whole
    size_t most_open;
    const char *model; // if these are a shard's files and lack the first: that one, which gives the name and
                       // the columns
};

// On failure there is nothing to close.
bool joined_open(const struct joined_files *files, struct array *array, struct error *error);
