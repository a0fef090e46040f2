// The matrix product and the triangular solve, where nearly all of LU's arithmetic is.
#include "cpu/lu_vector.h"

// A band is BAND rows of a strip. It is worked on in pieces that fill the registers.
#define BAND ((size_t)8)
#define PIECE_ROWS (LANES == 4 ? BAND / 2 : BAND)
#define PIECE_VECTORS ((size_t)3)

PORTABLE const double *column_of(struct corner a, size_t column)
{
    return a.data + column / STRIP * a.step + column % STRIP;
}

PORTABLE struct corner from_row(struct corner a, size_t row)
{
    return (struct corner){a.data + row * STRIP, a.step};
}

PORTABLE void subtract_term(vector sums[PIECE_ROWS][PIECE_VECTORS], const double *a, const double *b)
{
    UNROLLED
    for (size_t row = 0; row < PIECE_ROWS; row++) {
        vector factor = broadcast(a[row * STRIP]);
        UNROLLED
        for (size_t v = 0; v < PIECE_VECTORS; v++)
            sums[row][v] = minus_product(sums[row][v], factor, load(b + v * LANES));
    }
}

// Takes the terms from `first` to `end`, and meanwhile fetches the next band of c and of a.
PORTABLE void subtract_from_piece(double *c, struct corner a, const double *b, size_t first, size_t end,
                                  bool descending)
{
    vector sums[PIECE_ROWS][PIECE_VECTORS];
    UNROLLED
    for (size_t i = 0; i < PIECE_ROWS * PIECE_VECTORS; i++)
        sums[i / PIECE_VECTORS][i % PIECE_VECTORS] =
            load(c + i / PIECE_VECTORS * STRIP + i % PIECE_VECTORS * LANES);
    for (size_t done = 0; done < end - first; done += LINE) {
        size_t k = descending ? end - LINE - done : first + done;
        const double *factors = column_of(a, k);
        const double *terms = b + k * STRIP;
        __builtin_prefetch(c + BAND * STRIP + done, 0, 2);
#pragma GCC unroll 4
        for (size_t i = 0; i < LINE; i++) {
            size_t at = descending ? LINE - 1 - i : i;
            __builtin_prefetch(factors + (BAND + at) * STRIP, 0, 2);
            subtract_term(sums, factors + at, terms + at * STRIP);
        }
    }
    UNROLLED
    for (size_t i = 0; i < PIECE_ROWS * PIECE_VECTORS; i++)
        store(c + i / PIECE_VECTORS * STRIP + i % PIECE_VECTORS * LANES,
              sums[i / PIECE_VECTORS][i % PIECE_VECTORS]);
}

[[gnu::noinline]] static void subtract_from_band(double *c, struct corner a, const double *b, size_t first,
                                                 size_t end, bool descending)
{
    for (size_t row = 0; row < BAND; row += PIECE_ROWS)
        for (size_t column = 0; column < STRIP; column += PIECE_VECTORS * LANES) {
            double *piece = c + row * STRIP + column;
            if (descending)
                subtract_from_piece(piece, from_row(a, row), b + column, first, end, true);
            else
                subtract_from_piece(piece, from_row(a, row), b + column, first, end, false);
        }
}

// b stays in the second-level cache, while a and c stream past it once.
static void subtract_product(struct corner c, struct corner a, struct corner b, size_t rows, size_t columns,
                             size_t depth, bool descending)
{
    for (size_t row = 0; row < rows; row += BAND)
        for (size_t strip = 0; strip < columns / STRIP; strip++)
            subtract_from_band(c.data + strip * c.step + row * STRIP, from_row(a, row),
                               b.data + strip * b.step, 0, depth, descending);
}

// `a` is the band's own triangle.
PORTABLE void solve_band(double *x, const double *a, bool upper)
{
    for (size_t column = 0; column < STRIP; column += LANES) {
        vector known[BAND];
        UNROLLED
        for (size_t i = 0; i < BAND; i++) {
            size_t row = upper ? BAND - 1 - i : i;
            vector sum = load(x + row * STRIP + column);
            UNROLLED
            for (size_t k = 0; k < i; k++)
                sum = minus_product(sum, broadcast(a[row * STRIP + (upper ? BAND - 1 - k : k)]), known[k]);
            known[i] = upper ? sum / a[row * STRIP + row] : sum;
            store(x + row * STRIP + column, known[i]);
        }
    }
}

static void solve_triangle(struct corner x, struct corner a, size_t rows, size_t columns, bool upper)
{
    for (size_t done = 0; done < rows; done += BAND) {
        size_t row = upper ? rows - BAND - done : done;
        size_t first_known = upper ? row + BAND : 0;
        struct corner factors = from_row(a, row);
        for (size_t strip = 0; strip < columns / STRIP; strip++) {
            double *top = x.data + strip * x.step;
            subtract_from_band(top + row * STRIP, factors, top, first_known, first_known + done, upper);
            if (upper)
                solve_band(top + row * STRIP, column_of(factors, row), true);
            else
                solve_band(top + row * STRIP, column_of(factors, row), false);
        }
    }
}

const struct lu_update_kernels BUILD(lu_update_kernels) = {subtract_product, solve_triangle};
