// Splits a stretch of a table into rows of one width.
#pragma once

#include "input/text/record.h"

struct layout {
    struct dialect dialect;
    size_t width; // the cells past it are empty: the rows end in delimiters
};

// The records that start from `start` and before `limit`. The last may run on to the end of `text`.
struct stretch {
    struct span text;
    size_t start, limit;
};

struct rows {
    struct cells cells; // dialect.cells to a row, as offsets into the text
    size_t count;
    size_t end; // past the last record, faulty or not

    // The record after the rows, if it is no row of the table.
    bool has_fault;
    size_t fault_at;
    struct record fault;
};

// Where the line that holds the stretch's last byte ends; 0 if it may be too long for a record.
size_t stretch_end(const struct stretch *stretch);

// The cells live in `memory`. Fails only for lack of it.
bool rows_split(const struct layout *layout, const struct stretch *stretch, struct buffer *memory,
                struct rows *rows, struct error *error);

// These are always false.
bool rows_fail(const struct layout *layout, const struct rows *rows, uint64_t line, struct error *error);
bool fail_on_width(size_t cells, size_t width, uint64_t line, const char *advice, struct error *error);
