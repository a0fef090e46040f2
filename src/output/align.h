// Pads tab-separated rows into columns. All zeros is an aligner that holds nothing.
#pragma once

#include <stdio.h>

#include "base/memory.h"

#define ALIGNED_COLUMNS 64

struct aligner {
    char held[256 * KIB];
    size_t held_size;

    // From one release to the next, columns only widen.
    size_t widths[ALIGNED_COLUMNS];
    bool holds_numbers[ALIGNED_COLUMNS];
};

// Returns how many bytes there was room for.
size_t aligner_hold(struct aligner *aligner, struct span text);

// Prints the whole rows that are held, with numbers to the right.
void aligner_release(struct aligner *aligner, FILE *out);

// Forgets the columns, for a new table.
void aligner_restart(struct aligner *aligner);
