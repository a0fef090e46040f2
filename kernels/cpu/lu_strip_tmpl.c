// Factors one strip, which is the part of LU that cannot be shared among threads.
//
// The strip is transposed, so that the search for a pivot and the division run along vectors. A column takes
// its terms as late as it can: those of earlier groups of GROUP columns with the rest of its group, and the
// others just before its pivot is sought. A finished row goes back to the strip and leaves zeros behind.
#include "cpu/lu_vector.h"

#define GROUP ((size_t)8)

struct columns {
    double *data;
    size_t stride, rows;
    double *finished; // the strip, from its diagonal
};

static void copy(const double *from, size_t from_stride, size_t lines, size_t width, double *to,
                 size_t to_stride)
{
    for (size_t line = 0; line < lines; line++, from += from_stride, to += to_stride) {
        size_t at = 0;
        for (; at + LANES <= width; at += LANES)
            store(to + at, load(from + at));
        for (; at < width; at++)
            to[at] = from[at];
    }
}

static void transpose(const double *from, size_t from_stride, size_t lines, size_t width, double *to,
                      size_t to_stride)
{
    size_t whole_lines = lines - lines % LANES;
    size_t whole_width = width - width % LANES;
    // The long side goes outermost, so that each cache line is visited once.
    if (lines > width)
        for (size_t line = 0; line < whole_lines; line += LANES)
            for (size_t at = 0; at < whole_width; at += LANES)
                transpose_vectors(from + line * from_stride + at, from_stride, to + at * to_stride + line,
                                  to_stride);
    else
        for (size_t at = 0; at < whole_width; at += LANES)
            for (size_t line = 0; line < whole_lines; line += LANES)
                transpose_vectors(from + line * from_stride + at, from_stride, to + at * to_stride + line,
                                  to_stride);
    for (size_t line = whole_width == width ? whole_lines : 0; line < lines; line++)
        for (size_t at = line < whole_lines ? whole_width : 0; at < width; at++)
            to[at * to_stride + line] = from[line * from_stride + at];
}

// Under a zero pivot there are only zeros, which 1 leaves as they are.
PORTABLE vector divisor_of(struct columns columns, size_t column)
{
    double pivot = columns.finished[column * STRIP + column];
    return broadcast(pivot == 0 ? 1 : pivot);
}

PORTABLE void divide_at(double *at, vector divisor)
{
    store(at, load(at) / divisor);
}

// Divides the column before `first`, and gives the group from `first` the terms of all the columns before it.
static void start_group(struct columns columns, size_t first)
{
    vector divisor = divisor_of(columns, first - 1);
    for (size_t row = first; row < columns.rows; row += LANES) {
        double *at = columns.data + row;
        divide_at(at + (first - 1) * columns.stride, divisor);
        if (first == STRIP)
            continue;
        vector sums[GROUP];
        UNROLLED
        for (size_t j = 0; j < GROUP; j++)
            sums[j] = load(at + (first + j) * columns.stride);
        for (size_t k = 0; k < first; k++) {
            vector factors = load(at + k * columns.stride);
            UNROLLED
            for (size_t j = 0; j < GROUP; j++)
                sums[j] = minus_product(sums[j], factors, broadcast(columns.finished[k * STRIP + first + j]));
        }
        UNROLLED
        for (size_t j = 0; j < GROUP; j++)
            store(at + (first + j) * columns.stride, sums[j]);
    }
}

// Divides the column before this one in its group, gives this one its last terms, and returns its pivot's
// row.
static size_t find_pivot(struct columns columns, size_t column)
{
    size_t first = column - column % GROUP;
    vector divisor = column > first ? divisor_of(columns, column - 1) : broadcast(1);
    integers largest = {};
    integers found = {};
    for (size_t row = first; row < columns.rows; row += LANES) {
        double *at = columns.data + row;
        if (column > first)
            divide_at(at + (column - 1) * columns.stride, divisor);
        vector sum = load(at + column * columns.stride);
        for (size_t k = first; k < column; k++)
            sum = minus_product(sum, load(at + k * columns.stride),
                                broadcast(columns.finished[k * STRIP + column]));
        store(at + column * columns.stride, sum);
        integers wins = magnitudes(sum) > (vector)largest;
        largest = (wins & (integers)magnitudes(sum)) | (~wins & largest);
        found = (wins & (int64_t)row) | (~wins & found);
    }
    size_t pivot = column;
    int64_t best = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        size_t row = (size_t)found[lane] + lane;
        if (largest[lane] > best || (best && largest[lane] == best && row < pivot)) {
            best = largest[lane];
            pivot = row;
        }
    }
    return pivot;
}

// Moves the pivot's row to the strip, and gives its part of U the terms that are still due.
static void finish_row(struct columns columns, size_t row, size_t pivot)
{
    double *out = columns.finished + row * STRIP;
    for (size_t j = 0; j < STRIP; j++) {
        double *column = columns.data + j * columns.stride;
        out[j] = column[pivot];
        column[pivot] = column[row];
        column[row] = 0;
    }
    size_t first = row - row % GROUP;
    for (size_t k = 0; k < row; k++)
        for (size_t j = k < first ? first + GROUP : row + 1; j < STRIP; j++)
            out[j] = fma(-out[k], columns.finished[k * STRIP + j], out[j]);
}

static void factor(double *strip, size_t first, size_t end, int32_t *pivots, double *scratch)
{
    size_t rows = end - first;
    // An odd count of cache lines keeps the columns in different sets of the cache.
    struct columns columns = {scratch, rows | LINE, rows, strip + first * STRIP};
    transpose(columns.finished, STRIP, rows, STRIP, scratch, columns.stride);
    for (size_t column = 0; column < STRIP; column++) {
        size_t pivot = find_pivot(columns, column);
        pivots[first + column] = (int32_t)(first + pivot);
        finish_row(columns, column, pivot);
        if ((column + 1) % GROUP == 0)
            start_group(columns, column + 1);
    }
    transpose(scratch + STRIP, columns.stride, STRIP, rows - STRIP, columns.finished + STRIP * STRIP, STRIP);
}

static void swap_rows(double *strip, size_t first, size_t end, const int32_t *pivots)
{
    enum { AHEAD = 8 };
    for (size_t row = first; row < end; row++) {
        const double *soon = strip + (size_t)pivots[smaller(row + AHEAD, end - 1)] * STRIP;
        for (size_t at = 0; at < STRIP; at += LINE)
            __builtin_prefetch(soon + at, 1);
        double *a = strip + row * STRIP;
        double *b = strip + (size_t)pivots[row] * STRIP;
        if (a == b)
            continue;
        for (size_t at = 0; at < STRIP; at += LANES) {
            vector kept = load(a + at);
            store(a + at, load(b + at));
            store(b + at, kept);
        }
    }
}

const struct lu_strip_kernels BUILD(lu_strip_kernels) = {factor, swap_rows, copy, transpose};
