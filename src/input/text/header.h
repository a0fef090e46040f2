// Tells the title lines, the header and the rows apart.
#pragma once

#include "input/text/census.h"
#include "input/text/survey.h"

struct head {
    struct dialect dialect;
    struct census census; // of the rows
    size_t rows_at;

    bool has_names;
    size_t names_at;
    char names_delimiter;
    size_t unnamed; // leading columns that the header has no cell for
    bool is_ruled;
    bool has_rival;          // the title just above it could be the header too
    bool names_hold_numbers; // and only their text shows that they are no row
    size_t units_at;         // of a second line of the header; 0 without one
};

// The caller frees `census.columns`, even after a failure.
bool head_find(struct preview *preview, const struct survey *survey, struct head *head, struct error *error);

bool head_split_names(struct preview *preview, const struct head *head, struct previewed *names,
                      struct error *error);
