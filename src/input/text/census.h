// Counts what the cells of each column hold, in a table's first MiB.
#pragma once

#include "input/text/preview.h"

struct tally {
    uint32_t cells[MEANS_TEXT + 1]; // by meaning, with a point for the decimal mark unless --decimal is given
    uint32_t years;
};

struct census {
    struct tally *columns;
    size_t rows;
    bool has_quotes;
};

// Leaves out the records that are no rows. The caller frees `columns`, even after a failure.
bool census_take(struct preview *preview, const struct dialect *dialect, size_t at, struct census *census,
                 struct error *error);

size_t tally_numbers(const struct tally *tally);
size_t tally_fractions(const struct tally *tally);

static inline bool tally_is_text(const struct tally *tally)
{
    return tally->cells[MEANS_TEXT] > tally_numbers(tally);
}

static inline bool is_year(double value)
{
    return value >= 1800 && value <= 2100;
}
