// The decoder for text tables.
#pragma once

#include "input/array.h"

// Finds the dialect, the header and the text columns, from array->source's position and array->options.
bool table_open(struct array *array, struct error *error);

// Blank-separated rows under another format's header, which declares them.
struct declared_table {
    const struct column *columns; // copied; each cell takes its column's type
    size_t column_count;
    uint64_t rows;       // fewer or more is an error
    uint64_t first_line; // the line number at the source's position
};
bool table_open_declared(struct array *array, const struct declared_table *declared, struct error *error);
