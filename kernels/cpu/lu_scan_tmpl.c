// The parts of LU that use each entry once: substitution in one vector, and the surveys.
#include "cpu/lu_vector.h"

// The square with the terms of each unknown in a row, which is how a transposed system finds them stored.
PORTABLE const double *terms_by_unknown(const double *square, struct triangle triangle, double *room)
{
    if (triangle.transposed)
        return square;
    for (size_t row = 0; row < STRIP; row += LANES)
        for (size_t column = 0; column < STRIP; column += LANES)
            transpose_vectors(square + row * STRIP + column, STRIP, room + column * STRIP + row, STRIP);
    return room;
}

static void subtract_square(double *x, const double *square, const double *known, struct triangle triangle,
                            const double *soon)
{
    alignas(vector) double room[STRIP * STRIP];
    const double *terms = terms_by_unknown(square, triangle, room);
    vector sums[ROW_VECTORS];
    UNROLLED
    for (size_t v = 0; v < ROW_VECTORS; v++)
        sums[v] = load(x + v * LANES);
    for (size_t i = 0; i < STRIP; i++) {
        size_t k = triangle_descends(triangle) ? STRIP - 1 - i : i;
        for (size_t at = 0; at < STRIP; at += LINE)
            __builtin_prefetch(soon + i * STRIP + at, 0, 2);
        UNROLLED
        for (size_t v = 0; v < ROW_VECTORS; v++)
            sums[v] = minus_product(sums[v], triangle.scale * load(terms + k * STRIP + v * LANES),
                                    broadcast(known[k]));
    }
    UNROLLED
    for (size_t v = 0; v < ROW_VECTORS; v++)
        store(x + v * LANES, sums[v]);
}

static void add_multiple(double *restrict sums, double weight, double scale, const double *values,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] = fma(weight, scale * values[i], sums[i]);
}

static void solve_square(double *x, const double *square, struct triangle triangle)
{
    alignas(vector) double room[STRIP * STRIP];
    const double *terms = terms_by_unknown(square, triangle, room);
    bool descending = triangle_descends(triangle);
    for (size_t i = 0; i < STRIP; i++) {
        size_t k = descending ? STRIP - 1 - i : i;
        if (triangle.upper)
            x[k] /= triangle.scale * terms[k * STRIP + k];
        size_t first = descending ? 0 : k + 1;
        add_multiple(x + first, -x[k], triangle.scale, terms + k * STRIP + first, STRIP - 1 - i);
    }
}

// As integers, magnitudes keep their order and NaN comes last.
static double largest(const double *values, size_t count)
{
    int64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t bits = (int64_t)double_bits(values[i]) & INT64_MAX;
        most = bits > most ? bits : most;
    }
    return double_from_bits((uint64_t)most);
}

static void sum_columns(const double *strip, size_t rows, double scale, const double *weights, double *sums,
                        double *probes)
{
    vector plain[ROW_VECTORS] = {};
    vector weighted[ROW_VECTORS] = {};
    for (size_t row = 0; row < rows; row++) {
        UNROLLED
        for (size_t v = 0; v < ROW_VECTORS; v++) {
            vector entries = scale * load(strip + row * STRIP + v * LANES);
            plain[v] += magnitudes(entries);
            weighted[v] = minus_product(weighted[v], broadcast(-weights[row]), entries);
        }
    }
    memcpy(sums, plain, sizeof plain);
    memcpy(probes, weighted, sizeof weighted);
}

const struct lu_scan_kernels BUILD(lu_scan_kernels) = {subtract_square, solve_square, largest, sum_columns,
                                                       add_multiple};
