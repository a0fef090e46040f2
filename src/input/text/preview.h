// The start of a table's text, looked at without consuming it.
#pragma once

#include "input/options.h"
#include "input/text/reading.h"
#include "input/text/rows.h"

#define PREVIEW_BYTES MIB

struct preview {
    struct source *source;
    const struct read_options *options;
    const struct missing_list *missing;

    struct span text; // moves when it grows
    bool is_whole;
    uint64_t first_line;
    struct buffer scratch;
};

// A record whose cells are valid until the next call on the preview.
struct previewed {
    struct record record;
    const char *text;
    struct cells cells;
};

// Consumes a byte-order mark and the lines of --skip.
bool preview_open(struct preview *preview, struct error *error);
void preview_close(struct preview *preview);

bool preview_grow(struct preview *preview, size_t size, struct error *error);
uint64_t preview_line(const struct preview *preview, size_t at);

// The record's end is an offset into the preview.
bool preview_record(struct preview *preview, char delimiter, size_t cells, size_t at,
                    struct previewed *previewed, struct error *error);

// The rows that start in `size` bytes from `at`. Their offsets count from `at`.
bool preview_rows(struct preview *preview, const struct layout *layout, size_t at, size_t size,
                  struct rows *rows, struct error *error);

static inline struct span previewed_cell(const struct previewed *previewed, size_t index)
{
    return cell_at(previewed->text, previewed->cells, index);
}

// Takes a number with either decimal mark for a number, unless --decimal says which.
struct reading preview_read(const struct preview *preview, struct span cell);
