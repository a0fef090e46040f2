// The options that say how to read a file. All zeros is the default.
#pragma once

#include "input/schema.h"

struct array;

enum header_choice { HEADER_DETECT, HEADER_PRESENT, HEADER_ABSENT };

struct read_options {
    const char *format; // --format, or nullptr
    bool has_dtype;
    enum dtype dtype;
    struct shape shape;     // rank 0 without --shape; -1 is UNKNOWN_SIZE
    struct shape raw_shape; // of raw data without --shape: rank 0 is 1-D, and two unknown axes are a square
    uint64_t offset;
    bool fortran_order, big_endian;

    const char *columns;        // --columns, as typed
    const char *missing_values; // --na, as typed
    bool forbid_nan;
    // Optional. Stands in for --columns under --stack, which leaves a table no names to go by.
    bool (*select_for_stack)(struct array *table, struct error *error);

    char delimiter; // ' ' is runs of blanks
    char decimal;
    enum header_choice header;
    bool has_skip;
    uint64_t skip_lines;
    const char *text_columns; // --text, as typed

    bool is_shard;    // a stream then gets a checksum, so that `merge` can tell it from another
    unsigned threads; // at least 1; for formats that parse or unpack while they open
};
