// Builds the fields of a record as a header declares them, and opens the records as a table.
#pragma once

#include "input/dense.h"

// All zeros is a record of no fields.
struct record_type {
    struct buffer storage;
    struct record_field *fields; // their names are NUL-terminated, and the record's own
    size_t count;
    size_t size;       // in bytes; the next field goes here
    size_t name_bytes; // of all the fields
};

// A type of the kind 'b', 'i', 'u' or 'f' that is `size` bytes wide, if there is one.
bool dtype_of_kind(char kind, uint64_t size, enum dtype *dtype);

// `field`'s own name and offset are ignored.
bool record_add(struct record_type *record, struct record_field field, struct span name, struct error *error);
bool record_pad(struct record_type *record, uint64_t size, struct error *error);

// Appends `count` copies of `part`, as name, name.field, name[2] or name[2].field.
bool record_add_part(struct record_type *record, const struct record_type *part, struct span name,
                     uint64_t count, struct error *error);

// dense_open(), with the record's fields added to `layout`.
bool record_open(const struct record_type *record, struct dense_layout layout, struct array *array,
                 struct error *error);
void record_free(struct record_type *record);
