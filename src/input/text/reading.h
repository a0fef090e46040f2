// What a cell means, for the cells that the kernels leave to the host.
#pragma once

#include "common/cell.h"
#include "input/missing.h"

enum meaning {
    MEANS_EMPTY,
    MEANS_MISSING,
    MEANS_INTEGER, // from here on, a cell is meant as a number
    MEANS_FLOAT,
    MEANS_LONG_INTEGER,
    MEANS_OTHER_POINT,        // a number with the other decimal mark
    MEANS_POINT_OR_THOUSANDS, // the same, unless the mark groups digits: 1,234
    MEANS_UNREAD_NUMBER,      // 1,234.5  (12)  5%  3 kg
    MEANS_LOST_NUMBER,        // ***  #DIV/0!
    MEANS_TEXT,
};

static inline bool is_meant_as_number(enum meaning meaning)
{
    return meaning >= MEANS_INTEGER && meaning < MEANS_TEXT;
}

struct reading {
    enum meaning meaning;
    struct span content;
    struct number number; // NaN unless the cell is read as a number
};

struct reading cell_read(struct span cell, char point, const struct missing_list *missing);

bool is_common_unit(struct span text);

// Writes the cell's text, which is no longer than the cell, and returns its size.
size_t cell_unquote(struct span cell, char *text);
