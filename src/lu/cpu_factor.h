// The factorisation on the CPU.
#pragma once

#include "lu/matrix.h"

// How the work is cut. The factors do not depend on it.
struct blocking {
    unsigned threads;
    size_t panel; // strips that are factored before the rest of the matrix takes their terms
};

struct blocking choose_blocking(size_t n, unsigned threads);

// Factors a square matrix of strips in place, and leaves ones on the diagonal of its padding. `pivots` has
// room for the padding too. `progress` may be nullptr; any thread may call it.
bool cpu_factor(const struct matrix *matrix, struct blocking blocking, int32_t *pivots,
                void (*progress)(void *context, size_t columns), void *context, struct error *error);
