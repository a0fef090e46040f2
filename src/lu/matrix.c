#include "lu/matrix.h"

#include <stdckdint.h>
#include <stdlib.h>

#include "cpu/convert.h"
#include "lu/team.h"

#define CACHE_LINE 64
#define PAGE (4 * KIB)

// Tiles are converted in pieces that stay in the first-level cache.
#define PIECE_WIDTH (5 * STRIP)

static bool create(struct matrix *matrix, uint64_t strips, uint64_t rows, struct error *error)
{
    uint64_t count;
    if (ckd_mul(&matrix->whole.step, rows, matrix->width) || ckd_mul(&count, strips, matrix->whole.step) ||
        count > INT64_MAX || !(matrix->allocation = allocate(count + CACHE_LINE, sizeof(double), error)))
        return fail(error,
                    "too little memory for %zu by %zu doubles (%.3g GB); free some, or use a larger machine",
                    matrix->rows, matrix->columns, 8e-9 * (double)matrix->rows * (double)matrix->columns);
    matrix->whole.data = (double *)((char *)matrix->allocation + -(uintptr_t)matrix->allocation % CACHE_LINE);
    return true;
}

bool matrix_create_plain(struct matrix *matrix, size_t rows, size_t columns, struct error *error)
{
    *matrix = (struct matrix){.rows = rows, .columns = columns, .width = columns};
    return create(matrix, 1, rows, error);
}

bool matrix_create_strips(struct matrix *matrix, size_t rows, size_t columns, struct error *error)
{
    *matrix = (struct matrix){.rows = rows, .columns = columns, .width = STRIP};
    // An odd count of squares keeps a row's strips in different sets of the cache.
    return create(matrix, divide_up(columns, STRIP), (divide_up(rows, STRIP) | 1) * STRIP, error);
}

void matrix_free(struct matrix *matrix)
{
    free(matrix->allocation);
    *matrix = (struct matrix){};
}

static size_t matrix_bytes(const struct matrix *matrix)
{
    return divide_up(matrix->columns, matrix->width) * matrix->whole.step * sizeof(double);
}

static void touch_huge_page(const void *context, size_t index)
{
    const struct matrix *matrix = context;
    char *bytes = (char *)matrix->whole.data;
    size_t before = (uintptr_t)bytes % HUGE_PAGE;
    size_t end = smaller((index + 1) * HUGE_PAGE - before, matrix_bytes(matrix));
    for (size_t at = index ? index * HUGE_PAGE - before : 0; at < end; at += PAGE)
        bytes[at] = 0;
}

void matrix_touch(const struct matrix *matrix, unsigned threads)
{
    team_share(threads, matrix_bytes(matrix) / HUGE_PAGE + 1, touch_huge_page, matrix);
}

// How many of `most` columns from `column` lie in its strip.
static size_t run_from(const struct matrix *matrix, size_t column, size_t most)
{
    return smaller(most, matrix->width - column % matrix->width);
}

static void put_doubles(const struct matrix *matrix, const struct tile *tile)
{
    const struct region *region = &tile->region;
    const double *values = tile->data;
    size_t row = region_row(region, 0, 0);
    size_t left = region_column(region, 0, 0);
    size_t columns = region->transposed ? region->lines : region->width;
    for (size_t done = 0, run; done < columns; done += run) {
        run = run_from(matrix, left + done, columns - done);
        double *to = matrix_at(matrix, row, left + done);
        if (region->transposed)
            lu_strip_kernels()->transpose(values + done * tile->stride, tile->stride, run, region->width, to,
                                          matrix->width);
        else
            lu_strip_kernels()->copy(values + done, tile->stride, region->lines, run, to, matrix->width);
    }
}

static void put_piece(const struct matrix *matrix, struct tile piece)
{
    double values[STRIP * PIECE_WIDTH];
    if (piece.dtype != DTYPE_F64) {
        const struct convert_kernels *kernels = convert_kernels(piece.dtype);
        for (size_t line = 0; line < piece.region.lines; line++)
            kernels->widen(tile_line(&piece, line), piece.region.width, values + line * PIECE_WIDTH, nullptr);
        piece = (struct tile){piece.region, DTYPE_F64, PIECE_WIDTH, values, nullptr, nullptr};
    }
    put_doubles(matrix, &piece);
}

void matrix_put(const struct matrix *matrix, const struct tile *tile)
{
    const struct region *whole = &tile->region;
    uint64_t end_line = whole->first_line + whole->lines;
    uint64_t end_offset = whole->first_offset + whole->width;
    struct region part = *whole;
    for (; part.first_line < end_line; part.first_line += part.lines) {
        part.lines = smaller(end_line - part.first_line, STRIP - part.first_line % STRIP);
        for (part.first_offset = whole->first_offset; part.first_offset < end_offset;
             part.first_offset += part.width) {
            part.width =
                smaller(end_offset - part.first_offset, PIECE_WIDTH - part.first_offset % PIECE_WIDTH);
            put_piece(matrix, tile_crop(tile, part));
        }
    }
}

void matrix_read(const struct matrix *matrix, uint64_t first, size_t count, double *out)
{
    size_t row = first / matrix->columns;
    size_t column = first % matrix->columns;
    for (size_t done = 0, run; done < count; done += run) {
        run = run_from(matrix, column, smaller(count - done, matrix->columns - column));
        const double *from = matrix_at(matrix, row, column);
        for (size_t i = 0; i < run; i++)
            out[done + i] = from[i] + 0.0;
        column += run;
        if (column == matrix->columns)
            row++, column = 0;
    }
}

struct copy {
    const struct matrix *to, *from;
    size_t rows; // of one share
};

static void copy_rows(const void *context, size_t index)
{
    const struct copy *copy = context;
    size_t row = index * copy->rows;
    size_t rows = smaller(copy->rows, copy->from->rows - row);
    for (size_t column = 0, run; column < copy->from->columns; column += run) {
        run = run_from(copy->to, column, run_from(copy->from, column, copy->from->columns - column));
        lu_strip_kernels()->copy(matrix_at(copy->from, row, column), copy->from->width, rows, run,
                                 matrix_at(copy->to, row, column), copy->to->width);
    }
}

void matrix_copy(const struct matrix *to, const struct matrix *from, unsigned threads)
{
    struct copy copy = {to, from, divide_up(MIB / sizeof(double), from->columns)};
    team_share(threads, divide_up(from->rows, copy.rows), copy_rows, &copy);
}
