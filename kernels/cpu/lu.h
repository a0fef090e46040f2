// LU's arithmetic on the CPU, in the order of common/lu_order.h.
//
// A matrix is stored as strips of STRIP columns, each strip row by row and on a cache line. That is the form
// into which a matrix product would pack both of its operands, so nothing is ever packed.
#pragma once

#include "base/integers.h"
#include "cpu/isa.h"

#define STRIP ((size_t)24)

// The part of a matrix to the right of and below an entry in the first column of a strip.
struct corner {
    double *data;
    size_t step; // doubles from strip to strip
};

// Sizes are multiples of STRIP.
struct lu_update_kernels {
    // c -= a·b, where c has `rows` rows and `columns` columns, and a has `depth` columns.
    void (*subtract_product)(struct corner c, struct corner a, struct corner b, size_t rows, size_t columns,
                             size_t depth, bool descending);
    // Substitutes in x with the unit lower or the upper triangle of the square a.
    void (*solve_triangle)(struct corner x, struct corner a, size_t rows, size_t columns, bool upper);
};
DECLARE_KERNELS(lu_update_kernels)

struct lu_strip_kernels {
    // Factors the rows from `first` to `end` of a strip whose diagonal starts at row `first`, and sets their
    // first STRIP pivots. `scratch` holds `end` + STRIP rows of a strip.
    void (*factor)(double *strip, size_t first, size_t end, int32_t *pivots, double *scratch);
    // Swaps each row from `first` to `end` with its pivot.
    void (*swap_rows)(double *strip, size_t first, size_t end, const int32_t *pivots);
    // to[line * to_stride + offset] = from[line * from_stride + offset]
    void (*copy)(const double *from, size_t from_stride, size_t lines, size_t width, double *to,
                 size_t to_stride);
    // to[offset * to_stride + line] = from[line * from_stride + offset]
    void (*transpose)(const double *from, size_t from_stride, size_t lines, size_t width, double *to,
                      size_t to_stride);
};
DECLARE_KERNELS(lu_strip_kernels)

// One of the four substitutions.
struct triangle {
    bool upper, transposed;
    double scale;
};

static inline bool triangle_descends(struct triangle triangle)
{
    return triangle.upper != triangle.transposed;
}

// A square is STRIP rows of a strip.
struct lu_scan_kernels {
    // x -= square·known, while the square that is needed `soon` is fetched.
    void (*subtract_square)(double *x, const double *square, const double *known, struct triangle triangle,
                            const double *soon);
    void (*solve_square)(double *x, const double *square, struct triangle triangle);

    // Of the magnitudes; not finite if one of them is not.
    double (*largest)(const double *values, size_t count);
    // Fills STRIP sums and probes. `weights` holds lu_probe() of each row.
    void (*sum_columns)(const double *strip, size_t rows, double scale, const double *weights, double *sums,
                        double *probes);
    // sums[i] = fma(weight, scale * values[i], sums[i])
    void (*add_multiple)(double *sums, double weight, double scale, const double *values, size_t count);
};
DECLARE_KERNELS(lu_scan_kernels)
