// What PLY and PCD share: points as lines of text.
#pragma once

#include "input/formats/reader.h"
#include "input/formats/record.h"
#include "input/text/table.h"

// What a stretch of a point's values is for.
struct property {
    enum { PROPERTY_COLUMN, PROPERTY_PADDING, PROPERTY_LIST } role;
    enum dtype dtype;
    uint64_t count;          // of values; a list gives its own, first
    enum dtype length_dtype; // a list's
};

// Opens lines of `properties` as a table of the record's fields, which are those that are columns. `table`
// lacks its columns.
bool points_open_text(struct input *input, struct array *array, const struct record_type *record,
                      const struct property *properties, size_t property_count, struct declared_table table,
                      struct error *error);
