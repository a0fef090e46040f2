#include "input/array.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cpu/convert.h"

// A sparse entry costs about as much as so many elements of a tile.
#define ELEMENTS_PER_ENTRY 64

void array_select(struct array *array, struct selection selection)
{
    free(array->selection.positions);
    array->selection = selection;
}

void array_select_all(struct array *array)
{
    array_select(array, (struct selection){shape_columns(&array->schema.shape), nullptr});
}

bool array_select_numeric(struct array *array, struct error *error)
{
    const struct column *columns = array->schema.columns;
    if (!columns)
        return true;
    struct selection numeric = {0, allocate(array->selection.count, sizeof(uint64_t), error)};
    if (!numeric.positions)
        return fail_in(error, array->file);
    uint64_t text_position = UNKNOWN_SIZE;
    for (uint64_t i = 0; i < array->selection.count; i++) {
        uint64_t position = selection_position(&array->selection, i);
        if (columns[position].is_text)
            text_position = smaller(text_position, position);
        else
            numeric.positions[numeric.count++] = position;
    }
    array_select(array, numeric);

    if (array->options->columns && text_position != UNKNOWN_SIZE) {
        const char *name = columns[text_position].name;
        error_set(error, 0, "column %" PRIu64 " (%s) holds text; leave it out of --columns", text_position,
                  name ? name : "unnamed");
    } else if (!numeric.count) {
        error_set(error, 0, "no column holds numbers; see how it is read with arrstat info");
    } else {
        return true;
    }
    return fail_in(error, array->file);
}

bool array_reshape(struct array *array, const struct shape *shape, struct error *error)
{
    if (array->schema.columns || !array->decoder->reshape)
        return fail(error, "cannot be reshaped to %s; leave out --shape", shape_spell(shape).text);
    TRY(array->decoder->reshape(array, shape, error));
    array_select_all(array);
    return true;
}

bool array_is_sparse(const struct array *array)
{
    const struct sparse *sparse = array->sparse;
    TRY(sparse && !array->options->missing_values);
    // The decoder is the one to report a forbidden NaN.
    for (size_t i = 0; array->options->forbid_nan && i < sparse->count; i++)
        TRY(!isnan(number_load(&sparse->entries[i].value, 0, array->schema.dtype).value));
    return sparse->count < array->input_bytes / sizeof(union stored_value) / ELEMENTS_PER_ENTRY;
}

bool array_start(struct array *array, const struct tiling *tiling, struct error *error)
{
    array->tiling = *tiling;
    return array->decoder->start(array, error) || fail_in(error, array->file);
}

bool array_finish(struct array *array, struct error *error)
{
    // A changed file comes first: it explains whatever else went wrong.
    bool finished = array->decoder->finish(array, error);
    if (array->file_source && !source_check_unchanged(array->file_source, error))
        finished = false;
    return finished || fail_in(error, array->file);
}

void array_close(struct array *array)
{
    if (array->state)
        array->decoder->close(array->state);
    if (array->source != array->file_source)
        source_close(array->source);
    schema_free(&array->schema);
    free(array->selection.positions);
    *array = (struct array){};
}

static bool visit_tiles(struct array *array, struct workspace *workspace, tile_visitor visit, void *context,
                        struct error *error)
{
    for (uint64_t index = 0;; index++) {
        struct chunk chunk = {.index = index};
        struct tile tile;
        TRY(array->decoder->frame(array, workspace, &chunk, error));
        if (!chunk.size)
            return true;
        TRY(array->decoder->decode(array, workspace, &chunk, &tile, error));
        TRY(!visit || visit(context, &tile, error));
    }
}

bool array_read_in_order(struct array *array, tile_visitor visit, void *context, struct error *error)
{
    struct tiling tiling = {.chunk_bytes = MIB,
                            .threads = 1,
                            .wants_whole_rows = true,
                            .wants_spellings = array->tiling.wants_spellings};
    struct workspace workspace = {};
    bool read = array_start(array, &tiling, error) && visit_tiles(array, &workspace, visit, context, error);
    workspace_free(&workspace);
    return read && array_finish(array, error);
}

bool tile_widen(struct tile *tile, struct buffer *into, struct buffer *residues_into, struct error *error)
{
    if (tile->dtype == DTYPE_F64)
        return true;
    size_t count = tile->region.lines * tile->region.width;
    TRY(buffer_reserve(into, count, sizeof(double), error));
    TRY(buffer_reserve(residues_into, count, sizeof(int16_t), error));
    double *values = into->data;
    int16_t *residues = residues_into->data;
    size_t step = tile->stride == tile->region.width ? count : tile->region.width;
    bool has_residues = false;
    for (size_t line = 0, at = 0; at < count; line++, at += step)
        has_residues |= convert_kernels(tile->dtype)
                            ->widen(tile_line(tile, line), step, values + at,
                                    dtype_size(tile->dtype) == 8 ? residues + at : nullptr);
    *tile = (struct tile){
        tile->region, DTYPE_F64, tile->region.width, values, has_residues ? residues : nullptr, nullptr};
    return true;
}

void workspace_free(struct workspace *workspace)
{
    buffer_free(&workspace->bytes);
    buffer_free(&workspace->values);
    buffer_free(&workspace->residues);
    buffer_free(&workspace->spellings);
    buffer_free(&workspace->scratch);
}
