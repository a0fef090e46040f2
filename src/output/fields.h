// Finds a result's fields by the paths that --print takes, such as "max_abs.error" or "mean.2".
#pragma once

#include "base/span.h"
#include "output/result.h"

#define MAX_RESULT_FIELDS 48
#define MAX_PRINTED_FIELDS 64

#define COMMON_FIELDS "command file array dtype shape"
enum { FIELD_COMMAND, FIELD_FILE, FIELD_ARRAY, FIELD_DTYPE, FIELD_SHAPE, FIELD_OWN };

// What every result begins with, then its own fields, then "text_columns".
struct result_fields {
    struct field all[MAX_RESULT_FIELDS];
    size_t count;
};
void result_fields(const struct result *result, struct result_fields *fields);

// Where a path leads: to a field of the result or of each entry of its listing, and `rest` inside that.
struct place {
    const struct field *field; // nullptr for an entry's
    size_t entry_field;        // MAX_ENTRY_FIELDS if entries lack it
    struct span rest;
};

// A path that the result lacks leads to an absent value.
struct place find_place(const struct result *result, const struct result_fields *fields, struct span path);

// Follows `*path` as far as it names one value. What is left of it applies to each item of a list.
struct value value_inside(struct value value, struct span *path);
