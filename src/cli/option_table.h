// Every option, once: the parser, --help and the completions all read this table.
#pragma once

#include "base/span.h"
#include "cli/options.h"

struct option_row;

// Stores an option's argument, which is nullptr if it takes none.
typedef bool option_setter(const struct option_row *row, const char *text, struct options *options,
                           struct error *error);

struct option_row {
    const char *name;
    int letter;           // or 0
    unsigned group;       // one enum option_group
    const char *argument; // its placeholder, or its choices between bars; nullptr if it takes none
    option_setter *set;   // nullptr if being given is all there is to it
    size_t offset;        // in struct options, for the setters that serve many rows
    const char *help;
    const char *excludes; // names of options that cannot go with it, separated by spaces
};

#define MAX_OPTIONS 64

// Ends with a row that has no name.
extern const struct option_row option_table[];

// nullptr if there is none.
const struct option_row *option_named(struct span name);
