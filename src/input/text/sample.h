// The start of a table's text, looked at without consuming it.
#pragma once

#include "input/options.h"
#include "input/text/reading.h"
#include "input/text/rows.h"

#define SAMPLE_BYTES MIB

struct sample {
    struct source *source;
    const struct read_options *options;
    const struct missing_list *missing;

    struct span text; // moves when it grows
    bool is_whole;
    uint64_t first_line;
    struct buffer scratch;
};

// A record whose cells are valid until the next call on the sample.
struct sampled {
    struct record record;
    const char *text;
    struct cells cells;
};

// Consumes a byte-order mark and the lines of --skip.
bool sample_open(struct sample *sample, struct error *error);
void sample_close(struct sample *sample);

bool sample_grow(struct sample *sample, size_t size, struct error *error);
uint64_t sample_line(const struct sample *sample, size_t at);

// The record's end is an offset into the sample.
bool sample_record(struct sample *sample, char delimiter, size_t cells, size_t at, struct sampled *sampled,
                   struct error *error);

// The rows that start in `size` bytes from `at`. Their offsets count from `at`.
bool sample_rows(struct sample *sample, const struct layout *layout, size_t at, size_t size,
                 struct rows *rows, struct error *error);

static inline struct span sampled_cell(const struct sampled *sampled, size_t index)
{
    return cell_at(sampled->text, sampled->cells, index);
}

// Takes a number with either decimal mark for a number, unless --decimal says which.
struct reading sample_read(const struct sample *sample, struct span cell);
