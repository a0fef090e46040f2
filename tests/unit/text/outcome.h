// Reads a text table through the streaming loop, and keeps all that came of it.
#pragma once

#include "engine/stream.h"

#define MOST_CELLS (1 << 18)

struct outcome {
    bool succeeded;
    struct error error;
    size_t rows, columns;
    uint64_t float_columns; // a bit for each of the first 64
    struct number *cells;   // the caller frees them
};

struct way {
    struct engine engine;
    bool is_piped;
};

// Reads the numeric columns, or with `declared` all of them.
struct declared_table;
struct outcome read_table(struct span text, const struct read_options *options,
                          const struct declared_table *declared, const struct way *way);

bool outcomes_agree(const struct outcome *a, const struct outcome *b);
