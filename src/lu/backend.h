// What the CPU and the GPU each do with a square matrix that they hold. The arithmetic is that of
// common/lu_order.h, and everything else is computed from these by code that both share.
#pragma once

#include "engine/engine.h"
#include "input/array.h"
#include "lu/matrix.h"

struct problem {
    size_t n;
    size_t sides;       // right-hand sides, or 0
    bool reads_factors; // as far as is known before factoring
    unsigned threads;
};

struct survey {
    double largest; // magnitude: in the matrix before factoring, and in U after
    bool is_finite;
    uint64_t bad_index; // row-major, of the first entry that is not finite; only before factoring
    double bad_value;
};

// Calls come in this order, but that the factors are surveyed too. Vectors have n entries.
struct backend {
    // Reserves all the memory that the problem needs.
    void *(*create)(struct problem problem, struct error *error);
    bool (*load)(void *state, struct array *array, const struct engine *engine, struct error *error);
    bool (*survey)(void *state, struct survey *survey, struct error *error);
    bool (*sum_columns)(void *state, double scale, double *sums, double *probes, struct error *error);
    bool (*factor)(void *state, int32_t *pivots, double *diagonal, struct error *error);

    // Solves L·U·X = B, or its transpose, in place in a plain matrix. Only one column may be scaled or
    // transposed.
    bool (*solve)(void *state, bool transposed, double scale, const struct matrix *sides,
                  struct error *error);
    // sides -= A·x, for plain matrices of the problem's right-hand sides.
    bool (*subtract_product)(void *state, const struct matrix *x, const struct matrix *sides,
                             struct error *error);
    // In host memory that the backend owns; nullptr on failure.
    const struct matrix *(*factors)(void *state, struct error *error);
    void (*destroy)(void *state);
};

extern const struct backend cpu_backend, gpu_backend;

// For the backends. Progress counts arithmetic, of which the first columns have most.
void show_factoring(void *problem, size_t columns);
// Fails unless the host has room for so many columns of n entries, besides X and its residual.
bool host_has_room(struct problem problem, size_t columns, struct error *error);
