#include <inttypes.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "common/integers.h"
#include "input/formats/mtx.h"

// False if an integer overflows.
static bool add_value(enum dtype dtype, union value *sum, union value value)
{
    if (dtype == DTYPE_I64)
        return !__builtin_add_overflow(sum->integer, value.integer, &sum->integer);
    if (dtype == DTYPE_U64)
        return !__builtin_add_overflow(sum->natural, value.natural, &sum->natural);
    sum->real += value.real;
    return true;
}

// Stretches are whole elements, and `into` is aligned.
static bool spread_entries(void *state, uint64_t position, void *into, size_t size, struct error *error)
{
    const struct mtx *matrix = state;
    union value *values = memset(into, 0, size);
    uint64_t first = position / sizeof *values;
    uint64_t count = size / sizeof *values;
    uint64_t first_bucket = first >> matrix->bucket_shift;
    uint64_t last_bucket = (first + count - 1) >> matrix->bucket_shift;
    for (const struct batch *batch = matrix->batches; batch < matrix->batches + matrix->batch_count;
         batch++) {
        const struct entry *entries = batch->items.data;
        size_t end = batch->bucket_ends[last_bucket];
        for (size_t i = first_bucket ? batch->bucket_ends[first_bucket - 1] : 0; i < end; i++)
            if (entries[i].place - first < count &&
                !add_value(matrix->dtype, &values[entries[i].place - first], entries[i].value))
                return fail(error, "duplicate entries add up to more than 64 bits; declare the type as real");
    }
    return true;
}

struct placing {
    const struct mtx *matrix;
    union value *elements;
};

// A symmetric array file lists each column from the diagonal down, and a skew one from below it.
static bool place_values(void *context, uint64_t index, unsigned worker, struct error *error)
{
    (void)worker, (void)error;
    const struct placing *placing = context;
    const struct mtx *matrix = placing->matrix;
    const struct batch *batch = &matrix->batches[index];
    const union value *value = batch->items.data;
    uint64_t row = 0;
    for (size_t i = 0; i < index; i++)
        row += matrix->batches[i].line_count;
    if (matrix->symmetry == GENERAL && value) {
        memcpy(placing->elements + row * matrix->parts, value, batch->item_count * sizeof *value);
        return true;
    }
    uint64_t n = matrix->rows;
    uint64_t column = 0;
    bool is_skew = matrix->symmetry == SKEW_SYMMETRIC;
    row += is_skew;
    for (uint64_t line = 0; value && line < batch->line_count; line++, row++) {
        while (row >= n)
            row = row - n + ++column + is_skew;
        for (unsigned part = 0; part < matrix->parts; part++, value++) {
            placing->elements[(row * n + column) * matrix->parts + part] = mtx_mirror(matrix, *value, part);
            placing->elements[(column * n + row) * matrix->parts + part] = *value;
        }
    }
    return true;
}

struct source *mtx_into_source(struct mtx *matrix, unsigned threads, struct error *error)
{
    static const struct producer producer = {.read_at = spread_entries, .close = mtx_free};
    uint64_t size = matrix->rows * matrix->columns * matrix->parts * sizeof(union value);
    if (matrix->is_coordinate)
        return source_from_producer(&producer, matrix, size, error);
    struct placing placing = {matrix, allocate(size, 1, error)};
    if (placing.elements)
        parallel_for(threads, matrix->batch_count, place_values, &placing, error);
    mtx_free(matrix);
    return placing.elements ? source_from_allocation(placing.elements, size, error) : NULL;
}
