#include "outcome.h"

#include <stdlib.h>

#include "input/input.h"
#include "input/text/table.h"

#if ARRSTAT_CUDA
#include "cuda/device.h"
#endif

static bool keep(void *state, unsigned, const struct tile *tile, struct error *error)
{
    struct outcome *outcome = state;
    size_t width = tile->region.width;
    if ((tile->region.first_line + tile->region.lines) * width > MOST_CELLS)
        return fail(error, "too many cells for the test");
    for (size_t line = 0; line < tile->region.lines; line++)
        for (size_t column = 0; column < width; column++)
            outcome->cells[(tile->region.first_line + line) * width + column] =
                tile_number(tile, line, column);
    return true;
}

static bool keep_from_card(void *state, const struct tile *tile, struct CUstream_st *stream,
                           struct error *error)
{
#if ARRSTAT_CUDA
    size_t size = tile->region.lines * tile->region.width * sizeof(double);
    struct tile copy = *tile;
    void *values = malloc(size);
    copy.data = values;
    bool kept = CUDA_OK(cudaMemcpyAsync(values, tile->data, size, cudaMemcpyDeviceToHost, stream), error) &&
                CUDA_OK(cudaStreamSynchronize(stream), error) && keep(state, 0, &copy, error);
    free(values);
    return kept;
#else
    (void)state, (void)tile, (void)stream;
    return fail(error, "built without CUDA");
#endif
}

static bool trickle(void *state, void *into, size_t capacity, size_t *got, struct error *)
{
    struct span *rest = state;
    *got = smaller(smaller(capacity, rest->size), 1000);
    memcpy(into, rest->data, *got);
    *rest = (struct span){rest->data + *got, rest->size - *got};
    return true;
}

struct outcome read_table(struct span text, const struct read_options *options,
                          const struct declared_table *declared, const struct way *way)
{
    static const struct producer producer = {.read = trickle};
    static const struct reducer reducer = {.consume = keep, .consume_on_gpu = keep_from_card};
    struct outcome outcome = {.cells = malloc(MOST_CELLS * sizeof(struct number))};
    struct error *error = &outcome.error;
    // A copy of the exact size lets a sanitizer see a read past either end.
    char *copy = memcpy(malloc(text.size + !text.size), text.data, text.size);
    struct array array = {.file = "table", .options = options};
    array.source = way->is_piped ? source_from_producer(&producer, &text, UNKNOWN_SIZE, error)
                                 : source_from_memory(copy, text.size, error);
    outcome.succeeded =
        (declared ? table_open_declared(&array, declared, error) : table_open(&array, error)) &&
        input_apply_options(&array, error) && array_select_numeric(&array, error) &&
        stream_reduce(&array, nullptr, &reducer, &outcome, &way->engine, error);
    if (outcome.succeeded) {
        outcome.rows = array.schema.shape.sizes[0];
        outcome.columns = array.selection.count;
        for (size_t i = 0; i < smaller(outcome.columns, 64); i++)
            outcome.float_columns |= (uint64_t)dtype_is_float(schema_column_dtype(
                                         &array.schema, selection_position(&array.selection, i)))
                                     << i;
    }
    array_close(&array);
    free(copy);
    return outcome;
}

bool outcomes_agree(const struct outcome *a, const struct outcome *b)
{
    if (!a->succeeded || !b->succeeded)
        return a->succeeded == b->succeeded && a->error.line == b->error.line &&
               !strcmp(a->error.message, b->error.message);
    TRY(a->rows == b->rows && a->columns == b->columns && a->float_columns == b->float_columns);
    for (size_t i = 0; i < a->rows * a->columns; i++) {
        struct number x = a->cells[i];
        struct number y = b->cells[i];
        TRY(isnan(x.value) ? isnan(y.value)
                           : double_bits(x.value) == double_bits(y.value) && x.residue == y.residue);
    }
    return true;
}
