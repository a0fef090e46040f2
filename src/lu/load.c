#include "lu/load.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "engine/stream.h"
#include "input/dense.h"
#include "input/input.h"

#define SHED_ENTRIES MIB

bool measure_matrix(struct array *array, uint64_t *rows, uint64_t *columns, struct error *error)
{
    const struct shape *shape = &array->schema.shape;
    if (array->schema.is_complex)
        return fail(error, "is complex, and lu takes only real matrices; convert it");
    if (shape->rank > 2)
        return fail(error, "has the shape %s, and a matrix has two axes; give --shape",
                    shape_spell(shape).text);
    TRY(array_select_numeric(array, error));
    *rows = shape_rows(shape);
    *columns = array->selection.count;
    return (*rows && *columns) ||
           fail(error, "has the shape %s, so no entries; check how it was written", shape_spell(shape).text);
}

bool clip_tile(const struct tile *tile, size_t rows, struct tile *clipped)
{
    uint64_t top = region_row(&tile->region, 0, 0);
    if (top >= rows)
        return false;
    *clipped = (struct tile){tile->region, tile->dtype, tile->stride, tile->data, nullptr, nullptr};
    size_t *height = tile->region.transposed ? &clipped->region.width : &clipped->region.lines;
    *height = smaller(*height, rows - top);
    return true;
}

struct loading {
    const struct matrix *matrix;
    const struct array *array;
    _Atomic uint64_t entries;
};

static bool put_tile(void *state, unsigned, const struct tile *tile, struct error *)
{
    struct loading *loading = state;
    struct tile clipped;
    if (clip_tile(tile, loading->matrix->rows, &clipped))
        matrix_put(loading->matrix, &clipped);
    // Left mapped, the file would be a second copy of the matrix.
    uint64_t entries = tile->region.lines * tile->region.width;
    uint64_t before = atomic_fetch_add(&loading->entries, entries);
    if (before % SHED_ENTRIES + entries >= SHED_ENTRIES && loading->array->file_source)
        source_shed_pages(loading->array->file_source);
    return true;
}

bool load_matrix(struct array *array, const struct matrix *matrix, const struct engine *engine,
                 struct error *error)
{
    static const struct reducer loader = {.consume = put_tile};
    struct engine on_cpu = *engine;
    on_cpu.device = DEVICE_CPU;
    on_cpu.is_chosen = true;
    if (array->input_bytes != UNKNOWN_SIZE)
        matrix_touch(matrix, engine->threads);
    return stream_reduce(array, nullptr, &loader, &(struct loading){matrix, array, 0}, &on_cpu, error);
}

bool open_matrix(const struct matrix *matrix, const char *file, struct array *array, struct error *error)
{
    static const struct read_options defaults = {.threads = 1};
    struct dense_layout layout = {.shape = {2, {matrix->rows, matrix->columns}}, .dtype = DTYPE_F64};
    *array = (struct array){.file = file, .format = "raw", .options = &defaults};
    array->source =
        source_from_memory(matrix->whole.data, matrix->rows * matrix->columns * sizeof(double), error);
    TRY(array->source && dense_open(array, &layout, error));
    array_select_all(array);
    return true;
}

struct survey find_non_finite(const struct matrix *matrix)
{
    for (size_t row = 0; row < matrix->rows; row++)
        for (size_t left = 0; left < matrix->columns; left += matrix->width) {
            const double *entries = matrix_at(matrix, row, left);
            for (size_t i = 0; i < smaller(matrix->width, matrix->columns - left); i++)
                if (!isfinite(entries[i]))
                    return (struct survey){.bad_index = row * matrix->columns + left + i,
                                           .bad_value = entries[i]};
        }
    return (struct survey){.is_finite = true};
}

bool refuse_non_finite(const struct array *array, struct survey survey, struct error *error)
{
    const struct selection *selection = &array->selection;
    const char *what = isnan(survey.bad_value) ? "NaN or missing" : survey.bad_value > 0 ? "inf" : "-inf";
    return fail(error,
                "the entry at index %" PRIu64 ",%" PRIu64 " is %s; lu needs a finite number in every place",
                survey.bad_index / selection->count,
                selection_position(selection, survey.bad_index % selection->count), what);
}

bool can_be_read_again(const struct array *array)
{
    return array->source && input_file_size(array->file) != UNKNOWN_SIZE;
}
