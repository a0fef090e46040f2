// The evidence on whether a line is a header: what its cells are, where they stand above numeric columns.
#pragma once

#include "input/text/header.h"

struct search {
    struct preview *preview;
    const struct survey *survey;
    const struct line *lines;
    struct head *head;
    size_t width;
    bool *is_numeric; // for each column
};

struct profile {
    bool fits;      // the table's width
    size_t unnamed; // see struct head
    size_t columns, words, numbers, fractions;
    size_t units, bracketed; // among all its cells: those that may be units, and those in brackets
    bool leads_with_number, leads_with_gap;

    // Of its numbers.
    double first_number, last_number;
    bool rises, falls;
    bool counts_up; // they are consecutive integers
    bool are_years; // and none are below them
    bool over_fractions;
};

// Takes the census from line `first`, and allocates `is_numeric`.
bool find_numeric_columns(struct search *search, size_t first, struct error *error);

bool profile_at(const struct search *search, size_t at, char delimiter, struct profile *profile,
                struct error *error);
bool profile_line(const struct search *search, size_t index, struct profile *profile, struct error *error);

static inline bool names_most_columns(const struct profile *profile)
{
    return 2 * profile->words > profile->columns;
}

// Whether the line's numbers could be the names of columns.
bool may_be_labels(const struct line *line, const struct profile *profile);
bool shows_header(const struct search *search, size_t index, const struct profile *profile);
