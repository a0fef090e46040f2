// The plain loops of LU, and matrices that are hard for it. All are row-major.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum matrix_kind {
    MATRIX_RANDOM,
    MATRIX_TIES,
    MATRIX_GRADED,
    MATRIX_SUBNORMAL,
    MATRIX_SPARSE,
    MATRIX_ZERO_COLUMNS, // the first, one in the middle and the last
    MATRIX_NEAR_TIES,    // magnitudes differ only in their last bits
    MATRIX_KINDS
};

// The caller frees it.
double *make_matrix(enum matrix_kind kind, size_t rows, size_t columns);

void plain_factor(double *a, size_t rows, size_t n, int32_t *pivots);
void plain_solve(const double *factors, size_t n, bool transposed, double scale, double *x, size_t sides);
void plain_subtract_product(const double *a, size_t n, const double *x, double *b, size_t sides);
