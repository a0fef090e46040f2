// What a command hands to the printer. A result only borrows what it points to.
#pragma once

#include <stdio.h>

#include "common/number.h"
#include "input/schema.h"

enum value_kind {
    VALUE_ABSENT,   // null, NA, or NaN in an array file
    VALUE_NO_INDEX, // absent too, but -1 in an array file
    VALUE_INTEGER,
    VALUE_FLOAT,
    VALUE_TEXT,
    VALUE_INDEX,  // [3,17] in JSON, 3,17 in text
    VALUE_LIST,   // in text, a cell for each item
    VALUE_RECORD, // dots reach inside
    VALUE_OMITTED // left out of JSON and NA in text, as the name of a column that has none
};

struct field;

struct value {
    enum value_kind kind;
    size_t count; // of bytes, axes, items or fields; an absent list may say how many cells it stands for
    union {
        int128 integer;
        double real;
        const char *text; // any bytes
        const uint64_t *index;
        const struct value *items;
        const struct field *fields;
    };
};

struct field {
    const char *name;
    struct value value;
};

#define MAX_ENTRY_FIELDS 12

// A list that is too long to build, such as "columns":[{…},…]. Every entry has the same fields.
struct listing {
    const char *name; // nullptr if the result has no listing
    uint64_t count;
    struct shape shape; // of one field of all the entries, as an array file
    // Fills in entry `index` and returns how many fields it has. Called side by side, and more than once.
    size_t (*entry)(const void *context, uint64_t index, struct field *fields);
    const void *context;
};

typedef void (*report_writer)(const void *context, FILE *out);

struct result {
    const char *command, *file;
    const char *array;           // or nullptr
    const struct schema *schema; // gives "dtype" and "shape"; nullptr leaves them out
    bool tabulates_schema;       // the default table shows those two as well

    const struct field *fields;
    size_t field_count;
    struct listing listing;
    struct value text_columns; // a list, printed last if it has items

    // Replaces the default table. nullptr for commands that have no report.
    report_writer report;
    const void *report_context;
};

// Macros: a function's value is built on the stack and then copied, which doubles the time of a long listing.
#define integer_value(number) ((struct value){.kind = VALUE_INTEGER, .integer = (number)})
#define float_value(number) ((struct value){.kind = VALUE_FLOAT, .real = (number)})

static inline struct value number_value(struct number number, bool is_integer)
{
    if (is_integer && fabs(number.value) < 0x1p127)
        return integer_value(number_to_integer(number));
    return float_value(number.value);
}

static inline struct value text_value(const char *text)
{
    return (struct value){.kind = VALUE_TEXT, .count = strlen(text), .text = text};
}

static inline struct value index_value(const uint64_t *index, int rank)
{
    return (struct value){.kind = VALUE_INDEX, .count = (size_t)rank, .index = index};
}

static inline struct value list_value(const struct value *items, size_t count)
{
    return (struct value){.kind = VALUE_LIST, .count = count, .items = items};
}

static inline struct value record_value(const struct field *fields, size_t count)
{
    return (struct value){.kind = VALUE_RECORD, .count = count, .fields = fields};
}
