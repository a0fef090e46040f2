#include "shard/description.h"

#include <stdckdint.h>

#include "input/input.h"

static void put_shape(struct words *words, const struct shape *shape, int first_axis)
{
    words_put(words, (uint64_t)shape->rank);
    for (int axis = first_axis; axis < shape->rank; axis++)
        words_put(words, shape->sizes[axis]);
}

void describe_options(struct words *words, const struct read_options *options)
{
    const char *texts[] = {options->columns, options->format, options->missing_values, options->text_columns};
    const uint64_t numbers[] = {
        options->has_dtype,
        options->dtype,
        options->offset,
        options->fortran_order,
        options->big_endian,
        options->forbid_nan,
        (uint8_t)options->delimiter,
        (uint8_t)options->decimal,
        options->header,
        options->has_skip,
        options->skip_lines,
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        words_put_text(words, texts[i]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        words_put(words, numbers[i]);
    put_shape(words, &options->shape, 0);
}

void describe_files(struct words *words, char *const *files, size_t count)
{
    struct words all = {};
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        words_put_text(&all, files[i]);
        if (input_stat(files[i], &status) && strcmp(files[i], "-") != 0 && S_ISREG(status.st_mode)) {
            words_put(&all, (uint64_t)status.st_size);
            words_put(&all, (uint64_t)status.st_mtim.tv_sec);
            words_put(&all, (uint64_t)status.st_mtim.tv_nsec);
        }
    }
    words_put(words, words_hash(&all, 0));
    words->has_failed |= all.has_failed;
    words_free(&all);
}

void describe_chunks(struct words *words, const struct array *array)
{
    words_put(words, array->file_source ? source_fingerprint(array->file_source) : array->pipes_checksum);
    words_put(words, array->chunk_count);
    words_put(words, array->tiling.chunk_bytes);
}

void describe_array(struct words *words, const struct array *array)
{
    const struct schema *schema = &array->schema;
    words_put_text(words, array->file);
    words_put_text(words, array->name);
    words_put(words, schema->is_complex);
    put_shape(words, &schema->shape, 1);
    words_put(words, schema->columns != nullptr);
    for (uint64_t i = 0; schema->columns && i < schema->shape.sizes[1]; i++) {
        words_put_text(words, schema->columns[i].name);
        words_put(words, schema->columns[i].is_text);
    }
    words_put(words, array->selection.count);
    words_put(words, array->selection.positions != nullptr);
    for (uint64_t i = 0; array->selection.positions && i < array->selection.count; i++)
        words_put(words, array->selection.positions[i]);
}

static bool rebuild_columns(struct words *words, struct schema *schema, struct error *error)
{
    words->has_failed |= schema->shape.rank != 2 || schema->shape.sizes[1] > words->count;
    if (words->has_failed)
        return true;
    TRY(schema->columns = allocate(schema->shape.sizes[1], sizeof *schema->columns, error));
    for (uint64_t i = 0; i < schema->shape.sizes[1]; i++) {
        struct span name = words_get_span(words);
        if (name.data)
            TRY(schema->columns[i].name = copy_text(name.data, name.size, error));
        schema->columns[i].is_text = words_get(words);
    }
    return true;
}

static bool rebuild_selection(struct words *words, uint64_t columns, struct selection *selection,
                              struct error *error)
{
    selection->count = words_get(words);
    bool is_listed = words_get(words);
    words->has_failed |= selection->count > (is_listed && columns ? words->count : columns);
    if (!is_listed || words->has_failed)
        return true;
    TRY(selection->positions = allocate(selection->count, sizeof *selection->positions, error));
    for (uint64_t i = 0; i < selection->count; i++)
        selection->positions[i] = words_get_at_most(words, columns - 1);
    return true;
}

bool rebuild_array(struct words *words, struct array *array, struct error *error)
{
    struct schema *schema = &array->schema;
    array->file = words_get_span(words).data;
    array->name = words_get_span(words).data;

    schema->is_complex = words_get(words);
    schema->shape.rank = (int)words_get_at_most(words, MAX_AXES);
    for (int axis = 1; axis < schema->shape.rank; axis++)
        schema->shape.sizes[axis] = words_get(words);
    uint64_t count;
    words->has_failed |= !array->file || !shape_count(&schema->shape, &count);
    TRY(!words_get(words) || rebuild_columns(words, schema, error));
    return rebuild_selection(words, shape_columns(&schema->shape), &array->selection, error);
}

void describe_findings(struct words *words, const struct array *array)
{
    const struct schema *schema = &array->schema;
    words_put(words, shape_rows(&schema->shape));
    words_put(words, schema->dtype);
    for (uint64_t i = 0; schema->columns && i < schema->shape.sizes[1]; i++)
        words_put(words, schema->columns[i].dtype);
}

static void widen_dtype(struct words *words, enum dtype *dtype)
{
    *dtype = dtype_common(*dtype, (enum dtype)words_get_at_most(words, DTYPE_COUNT - 1));
}

void apply_findings(struct words *words, uint64_t first_row, struct array *array)
{
    struct schema *schema = &array->schema;
    uint64_t rows = words_get(words);
    words->has_failed |= ckd_add(&schema->shape.sizes[0], first_row, rows);
    widen_dtype(words, &schema->dtype);
    for (uint64_t i = 0; schema->columns && i < schema->shape.sizes[1]; i++)
        widen_dtype(words, &schema->columns[i].dtype);
}
