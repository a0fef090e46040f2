// A matrix of doubles in host memory: in strips for the CPU's kernels (see cpu/lu.h), or plainly row by row.
#pragma once

#include "common/tile.h"
#include "cpu/lu.h"

// All zeros is no matrix.
struct matrix {
    size_t rows, columns;
    size_t width;        // of a strip; a plain matrix is one strip
    struct corner whole; // strips are padded with zeros to whole squares
    void *allocation;
};

bool matrix_create_plain(struct matrix *matrix, size_t rows, size_t columns, struct error *error);
bool matrix_create_strips(struct matrix *matrix, size_t rows, size_t columns, struct error *error);
void matrix_free(struct matrix *matrix);

// Has the system supply the pages of a new matrix. Threads that put tiles would all wait for the same ones.
void matrix_touch(const struct matrix *matrix, unsigned threads);

// The tile lies inside the matrix. Integers become their nearest doubles. May be called side by side.
void matrix_put(const struct matrix *matrix, const struct tile *tile);

// Copies `count` entries from `first`, in row-major order, with zeros as +0.
void matrix_read(const struct matrix *matrix, uint64_t first, size_t count, double *out);

// In either layout. `to` is at least as large.
void matrix_copy(const struct matrix *to, const struct matrix *from, unsigned threads);

static inline struct matrix matrix_view(double *entries, size_t rows, size_t columns)
{
    return (struct matrix){rows, columns, columns, {entries, rows * columns}, nullptr};
}

static inline double *matrix_at(const struct matrix *matrix, size_t row, size_t column)
{
    return matrix->whole.data + column / matrix->width * matrix->whole.step + row * matrix->width +
           column % matrix->width;
}

static inline struct corner matrix_corner(const struct matrix *matrix, size_t row, size_t column)
{
    return (struct corner){matrix_at(matrix, row, column), matrix->whole.step};
}

// A view of at most `count` columns from `left`, which starts a strip unless the matrix is plain.
static inline struct matrix matrix_columns(const struct matrix *matrix, size_t left, size_t count)
{
    return (struct matrix){matrix->rows, smaller(count, matrix->columns - left), matrix->width,
                           matrix_corner(matrix, 0, left), nullptr};
}
