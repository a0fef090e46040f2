// Matrices for the GPU's LU, and ways to get them on and off the card. Matrices are row-major and freed by
// free().
#pragma once

#include "cuda/lu/plan.h"

#include "../support/support.h"

enum matrix_kind {
    KIND_RANDOM,
    KIND_TIES,         // entries are -1, 0 and 1
    KIND_NEAR_TIES,    // entries differ only in their last bits
    KIND_ZERO_PIVOTS,  // zero columns, from the first to the last
    KIND_SUBNORMAL,    // every pivot is
    KIND_MANY_DECADES, // so that some quotients are subnormal
    KIND_DOMINANT,     // no row moves
    KIND_COUNT,
};

double *doubles(size_t count);
double *make_matrix(size_t rows, size_t columns, enum matrix_kind kind);

// An n by n matrix whose first columns are `entries`, and whose others are zero.
struct gpu_lu *put_on_card(const double *entries, size_t n, size_t columns, size_t sides);
double *get_from_card(struct gpu_lu *lu, size_t n);
void factor_on_card(struct gpu_lu *lu, size_t n);

void assert_same_bits(const double *actual, const double *expected, size_t count, const char *what);
