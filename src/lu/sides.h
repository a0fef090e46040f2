// The right-hand sides B of A·X = B.
#pragma once

#include "engine/engine.h"
#include "input/options.h"
#include "lu/matrix.h"

// All zeros is none.
struct sides {
    struct matrix matrix; // plain
    struct shape shape;   // that X is written in
    bool can_be_read_again;
};

// Reads `n` rows of finite numbers, with those of A's options that do not describe A's shape. Errors name the
// file. The caller frees the matrix, even on failure.
bool read_sides(const char *argument, size_t n, const struct read_options *options,
                const struct engine *engine, struct sides *sides, struct error *error);
