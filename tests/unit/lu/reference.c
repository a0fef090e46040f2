#include "reference.h"

#include <math.h>
#include <stdlib.h>

#include "../support/support.h"

static double make_entry(enum matrix_kind kind, size_t column, size_t columns, uint64_t *seed)
{
    double value = random_unit(seed) - 0.5;
    switch (kind) {
    case MATRIX_TIES:
        return (double)random_below(seed, 3) - 1;
    case MATRIX_GRADED:
        return ldexp(value, (int)random_below(seed, 260) - 130);
    case MATRIX_SUBNORMAL:
        return value * 1e-310;
    case MATRIX_SPARSE:
        return random_below(seed, columns) < 3 ? value : 0;
    case MATRIX_ZERO_COLUMNS:
        return column == 0 || column == columns / 2 || column == columns - 1 ? -0.0 : value;
    case MATRIX_NEAR_TIES:
        return copysign(1 + ldexp((double)random_below(seed, 4), 18 * (int)random_below(seed, 3) - 52),
                        value);
    default:
        return value;
    }
}

double *make_matrix(enum matrix_kind kind, size_t rows, size_t columns)
{
    double *entries = calloc(rows * columns, sizeof *entries);
    cr_assert(entries);
    uint64_t seed = rows * MATRIX_KINDS + kind + (columns << 32);
    for (size_t i = 0; i < rows * columns; i++)
        entries[i] = make_entry(kind, i % columns, columns, &seed);
    return entries;
}

void plain_factor(double *a, size_t rows, size_t n, int32_t *pivots)
{
    for (size_t k = 0; k < n; k++) {
        size_t p = k;
        for (size_t i = k; i < rows; i++)
            if (fabs(a[i * n + k]) > fabs(a[p * n + k]))
                p = i;
        pivots[k] = (int32_t)p;
        for (size_t j = 0; j < n; j++) {
            double kept = a[k * n + j];
            a[k * n + j] = a[p * n + j];
            a[p * n + j] = kept;
        }
        for (size_t i = k + 1; i < rows; i++) {
            if (a[k * n + k] != 0)
                a[i * n + k] /= a[k * n + k];
            for (size_t j = k + 1; j < n; j++)
                a[i * n + j] = fma(-a[i * n + k], a[k * n + j], a[i * n + j]);
        }
    }
}

// The first pass runs down through L or U's transpose, and the second up through U or L's transpose.
void plain_solve(const double *factors, size_t n, bool transposed, double scale, double *x, size_t sides)
{
    for (int pass = 0; pass < 2; pass++) {
        bool upper = pass != transposed;
        for (size_t turn = 0; turn < n * sides; turn++) {
            size_t i = pass ? n - 1 - turn % n : turn % n;
            double *column = x + turn / n;
            for (size_t earlier = 0; earlier < turn % n; earlier++) {
                size_t k = pass ? n - 1 - earlier : earlier;
                double entry = (upper ? scale : 1) * factors[transposed ? k * n + i : i * n + k];
                column[i * sides] = fma(-entry, column[k * sides], column[i * sides]);
            }
            if (upper)
                column[i * sides] /= scale * factors[i * n + i];
        }
    }
}

void plain_subtract_product(const double *a, size_t n, const double *x, double *b, size_t sides)
{
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j < sides; j++)
                b[i * sides + j] = fma(-a[i * n + k], x[k * sides + j], b[i * sides + j]);
}
