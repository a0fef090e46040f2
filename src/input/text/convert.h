// Turns the selected cells of some rows into a tile.
#pragma once

#include "input/array.h"
#include "input/text/reading.h"
#include "input/text/rows.h"

struct converter {
    const struct array *array;
    const struct layout *layout;
    const struct missing_list *missing;
    bool has_declared_types, has_text;
    size_t most_repeats; // of a column in the selection

    // The selection, repeated for a few rows so that a narrow table is converted in long runs.
    size_t period;
    uint64_t *picks; // among the cells of those rows
    bool picks_all;
};

bool converter_start(struct converter *converter, struct error *error);
void converter_free(struct converter *converter);

struct conversion {
    struct tile tile;     // but for its first line
    const uint8_t *kinds; // of each selected column's cells, merged

    // If a cell is at fault.
    bool has_fault;
    size_t fault_row, fault_at;
};

// Uses the workspace's values, residues and spellings. The error has no line.
bool convert_rows(const struct converter *converter, const char *text, const struct rows *rows,
                  struct workspace *workspace, struct conversion *conversion, struct error *error);
