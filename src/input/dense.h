// The decoder for binary elements or fixed-size records. A binary format parses its header and calls
// dense_open().
#pragma once

#include "input/array.h"

struct record_field {
    struct span name; // copied; {nullptr} for none
    enum dtype dtype;
    bool big_endian;
    bool is_text;  // bytes that are no number: a text column, which compares by spelling
    bool is_utf32; // text that is spelled as UTF-8 in a tile
    size_t offset;
    size_t text_size;
};

// Where the bytes of a source with read_at already lie in memory, as a grid of blocks. Widths are in bytes.
struct dense_blocks {
    const char *const *starts; // in row-major order; nullptr if there are none
    uint64_t rows, width;      // of a block, even at an edge
    uint64_t whole_width;      // 0 if the blocks are one run of bytes after another
};

#define MAX_FILLS 17

struct dense_layout {
    struct shape shape; // one axis may be UNKNOWN_SIZE: the source's size then gives it
    enum dtype dtype;
    bool big_endian, fortran_order;
    bool is_complex;     // pairs of `dtype`; `shape` counts pairs
    bool allows_trailer; // other bytes may follow the array; they are still read, so that checksums are
                         // checked

    struct dense_blocks blocks;

    // A table of records, if there are fields: a row for each element of `shape`. A record is not empty.
    const struct record_field *fields;
    size_t field_count, record_size;

    // NetCDF's conventions: `fills` are missing, and the other values become value * scale + shift.
    struct number fills[MAX_FILLS];
    size_t fill_count;
    bool is_scaled;
    double scale, shift;
};

// Reads from array->source's position. Checks the declared size against the source, now or as it is read.
bool dense_open(struct array *array, const struct dense_layout *layout, struct error *error);
