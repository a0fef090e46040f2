// Splitting text into cells and converting them: the common cases, quickly. The host takes the rest.
#pragma once

#include "common/cell.h"
#include "cpu/isa.h"

// Where cells lie in a text, with their quotes and blanks.
struct cells {
    uint32_t *starts, *ends;
};

// The splitter writes up to this many entries past the cells that it finds.
#define CELLS_SLACK 80

static inline struct cells cells_from(struct cells cells, size_t first)
{
    return (struct cells){cells.starts + first, cells.ends + first};
}

static inline struct span cell_at(const char *text, struct cells cells, size_t index)
{
    return (struct span){text + cells.starts[index], cells.ends[index] - cells.starts[index]};
}

struct split_kernels {
    // Splits the lines from `*at` to `end` into rows, and returns their number. Leaves `*at` at `end`, or at
    // a record no later than the first that has the wrong width, a comment, or a quote out of place.
    size_t (*split)(const char *text, size_t *at, size_t end, const struct dialect *dialect,
                    struct cells cells);

    // LF, CRLF and CR count one each.
    size_t (*count_line_breaks)(const char *text, size_t size);
};
DECLARE_KERNELS(split_kernels)

struct cell_kernels {
    // As cell_parse() for each cell, but sets a residue only for CELL_WIDE. Returns the kinds, merged.
    unsigned (*parse)(const char *text, struct cells cells, size_t count, char point, double *values,
                      int16_t *residues, uint8_t *kinds);
};
DECLARE_KERNELS(cell_kernels)
