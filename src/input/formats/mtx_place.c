#include <stdlib.h>

#include "base/parallel.h"
#include "input/formats/mtx.h"

// Stretches are whole elements, and `into` is aligned.
static bool spread_entries(void *state, uint64_t position, void *into, size_t size, struct error *)
{
    const struct sparse *sparse = &((const struct mtx *)state)->sparse;
    union stored_value *values = memset(into, 0, size);
    uint64_t first = position / sizeof *values;
    size_t at = 0;
    for (size_t end = sparse->count; at < end;) {
        size_t middle = at + (end - at) / 2;
        if (sparse->entries[middle].place < first)
            at = middle + 1;
        else
            end = middle;
    }
    for (; at < sparse->count && sparse->entries[at].place - first < size / sizeof *values; at++)
        values[sparse->entries[at].place - first] = sparse->entries[at].value;
    return true;
}

struct placing {
    const struct mtx *matrix;
    union stored_value *elements;
};

// A symmetric array file lists each column from the diagonal down, and a skew one from below it.
static bool place_values(void *context, uint64_t index, unsigned, struct error *)
{
    const struct placing *placing = context;
    const struct mtx *matrix = placing->matrix;
    const struct batch *batch = &matrix->batches[index];
    const union stored_value *value = batch->items.data;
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
    uint64_t size = matrix->rows * matrix->columns * matrix->parts * sizeof(union stored_value);
    if (matrix->is_coordinate)
        return source_from_producer(&producer, matrix, size, error);
    struct placing placing = {matrix, allocate(size, 1, error)};
    if (placing.elements)
        parallel_for(threads, matrix->batch_count, place_values, &placing, error);
    mtx_free(matrix);
    return placing.elements ? source_from_allocation(placing.elements, size, error) : nullptr;
}
