#include "compare/arrays.h"

#include <inttypes.h>

#include "compare/values.h"
#include "input/dense.h"
#include "input/flatten.h"
#include "input/formats/format.h"

static bool is_raw(const struct operand *operand)
{
    return operand->input.format == raw_format;
}

// As many rows of the other side's shape as there are, if the bytes make whole rows.
static bool borrow_shape(struct operand *raw, const struct shape *other)
{
    uint64_t bytes = source_remaining(raw->input.source);
    uint64_t row_bytes = shape_columns(other) * dtype_size(raw->read.dtype);
    TRY(row_bytes && (bytes == UNKNOWN_SIZE || (bytes - raw->read.offset) % row_bytes == 0));
    raw->read.raw_shape = *other;
    raw->read.raw_shape.sizes[0] = UNKNOWN_SIZE;
    return true;
}

// A table that has the rows of the raw side already is left to stream.
static bool should_flatten(const struct array *array, const struct array *raw)
{
    TRY(array->schema.columns);
    for (uint64_t i = 0; i < array->selection.count; i++)
        TRY(!array->schema.columns[i].is_text);
    return !raw || raw->schema.shape.rank > 2 || raw->selection.count != array->selection.count;
}

// --shape describes raw data, and reshapes the other sides that it fits.
static bool apply_shape(struct array_pair *pair, const struct operand *operands,
                        const struct read_options *read, struct error *error)
{
    bool has_raw = is_raw(&operands[ACTUAL]) || is_raw(&operands[EXPECTED]);
    bool has_fitted = has_raw;
    for (int side = EXPECTED; side >= ACTUAL; side--) {
        struct array *array = &pair->arrays[side];
        // Raw data may be shaped only to pick from it the columns that the other side has.
        bool keeps_shape =
            is_raw(&operands[side]) || (has_raw && read->columns && array->schema.shape.rank > 1);
        if (!keeps_shape && should_flatten(array, has_raw ? &pair->arrays[!side] : nullptr)) {
            array->tiling.wants_spellings = true;
            TRY(flatten_table(array, error) || fail_in(error, array->file));
        }
        has_fitted |= !keeps_shape && array_reshape(array, &read->shape, error);
    }
    return has_fitted || fail_in(error, pair->arrays[ACTUAL].file);
}

static bool has_names(const struct array *array)
{
    for (uint64_t column = 0; array->schema.columns && column < array->selection.count; column++)
        if (selected_name(array, column))
            return true;
    return false;
}

// A side with no header may hold just the columns that are picked from the other.
static bool apply_columns(struct array *arrays, const char *columns, struct error *error)
{
    struct error errors[2];
    bool fits[2];
    for (int side = 0; side < 2; side++)
        fits[side] = selection_parse(columns, &arrays[side].schema, &arrays[side].selection, &errors[side]);
    for (int side = 0; side < 2; side++)
        if (!fits[side] && (!fits[!side] || has_names(&arrays[side]) ||
                            arrays[side].selection.count != arrays[!side].selection.count)) {
            *error = errors[side];
            return fail_in(error, arrays[side].file);
        }
    return true;
}

static bool have_like_rows(const struct array *a, const struct array *b)
{
    struct shape shapes[] = {a->schema.shape, b->schema.shape};
    shapes[0].sizes[0] = shapes[1].sizes[0] = 0;
    // Tables and Matrix Market files have no other way to hold a 1-D array.
    bool is_column = a->selection.count == 1 && (a->schema.columns || !strcmp(a->format, "mtx"));
    return shape_equal(&shapes[0], &shapes[1]) || (is_column && b->schema.shape.rank == 1);
}

static bool check_units(const struct array *arrays, struct error *error)
{
    const struct column *actual = arrays[ACTUAL].schema.columns;
    const struct column *expected = arrays[EXPECTED].schema.columns;
    for (uint64_t i = 0; actual && expected && i < arrays->selection.count; i++) {
        uint64_t position = selection_position(&arrays[ACTUAL].selection, i);
        uint32_t unit = expected[selection_position(&arrays[EXPECTED].selection, i)].unit;
        if (unit && actual[position].unit && unit != actual[position].unit)
            return fail(error,
                        "under the header, column %" PRIu64
                        " has another unit than in %s; convert it, or leave it out with --columns",
                        position, arrays[EXPECTED].file) ||
                   fail_in(error, arrays[ACTUAL].file);
    }
    return true;
}

bool array_pair_open(struct array_pair *pair, struct operand *operands, const size_t *indices,
                     const struct read_options *read, struct error *error)
{
    *pair = (struct array_pair){};
    struct array *arrays = pair->arrays;
    int first = is_raw(&operands[ACTUAL]) && !is_raw(&operands[EXPECTED]) ? EXPECTED : ACTUAL;
    for (int turn = 0, side = first; turn < 2; turn++, side = !side) {
        struct operand *operand = &operands[side];
        operand->read.raw_shape = read->shape;
        if (is_raw(operand) && !is_raw(&operands[!side]) && !read->shape.rank)
            pair->borrows_shape[side] = borrow_shape(operand, &arrays[!side].schema.shape);
        TRY(input_open_array(&operand->input, indices[side], &arrays[side], error));
    }
    TRY(!read->shape.rank || apply_shape(pair, operands, read, error));
    TRY(!read->columns || apply_columns(arrays, read->columns, error));
    pair->columns_agree =
        arrays[ACTUAL].selection.count == arrays[EXPECTED].selection.count &&
        (read->columns || pair->borrows_shape[!first] || have_like_rows(&arrays[ACTUAL], &arrays[EXPECTED]) ||
         have_like_rows(&arrays[EXPECTED], &arrays[ACTUAL]));
    return !pair->columns_agree || check_units(arrays, error);
}

bool array_pair_open_bytes(struct array_pair *pair, const char *const *paths, struct error *error)
{
    static const struct read_options plain = {.threads = 1};
    static const struct dense_layout bytes = {.shape = {1, {UNKNOWN_SIZE}}, .dtype = DTYPE_U8};
    *pair = (struct array_pair){.columns_agree = true};
    for (int side = 0; side < 2; side++) {
        struct array *array = &pair->arrays[side];
        *array = (struct array){.file = paths[side], .format = "raw", .options = &plain};
        array->source = array->file_source = source_open(paths[side], error);
        pair->byte_sources[side] = array->source;
        if (!array->source || !dense_open(array, &bytes, error))
            return fail_in(error, paths[side]);
        array_select_all(array);
    }
    return true;
}

void array_pair_close(struct array_pair *pair)
{
    for (int side = 0; side < 2; side++) {
        array_close(&pair->arrays[side]);
        source_close(pair->byte_sources[side]);
    }
    findings_free(&pair->findings);
}

// An array that will not be compared is still read, if only that tells its shape and whether it is sound.
static bool settle(struct array *array, const struct engine *engine, struct error *error)
{
    bool is_settled =
        !array->is_text && !array->options->forbid_nan && array->source && source_mapped(array->source);
    return is_settled || stream_read_through(array, engine, error);
}

static bool may_be_compared(const struct array_pair *pair)
{
    uint64_t actual = shape_rows(&pair->arrays[ACTUAL].schema.shape);
    uint64_t expected = shape_rows(&pair->arrays[EXPECTED].schema.shape);
    return pair->columns_agree && (actual == expected || actual == UNKNOWN_SIZE || expected == UNKNOWN_SIZE);
}

bool array_pair_read(struct array_pair *pair, const struct compare_options *options,
                     const struct engine *engine, struct error *error)
{
    TRY(findings_init(&pair->findings, pair->arrays->selection.count, options->first, options->map, error));
    if (may_be_compared(pair))
        return compare_values(pair->arrays, options, engine, &pair->findings, error);
    return engine_require_device(engine, error) && settle(&pair->arrays[ACTUAL], engine, error) &&
           settle(&pair->arrays[EXPECTED], engine, error);
}

// Whether a column holds integers is known only once all of it has been read.
static void settle_cells(const struct array *arrays, struct pair *pair)
{
    for (int side = 0; side < 2; side++)
        if (pair->cells[side].kind == CELL_FLOAT &&
            !dtype_is_float(selected_dtype(&arrays[side], pair->place % arrays->selection.count)))
            pair->cells[side].kind = CELL_INTEGER;
}

static bool is_text_column(const struct array *array, uint64_t column)
{
    return array->schema.columns &&
           array->schema.columns[selection_position(&array->selection, column)].is_text;
}

struct column_traits {
    bool has_floats, has_integers, types_differ;
    uint64_t renamed; // the first such column, or UINT64_MAX
};

static struct column_traits study_columns(const struct array *arrays)
{
    struct column_traits traits = {.renamed = UINT64_MAX};
    bool has_table = arrays[ACTUAL].schema.columns || arrays[EXPECTED].schema.columns;
    bool has_headers = has_names(&arrays[ACTUAL]) && has_names(&arrays[EXPECTED]);
    for (uint64_t column = 0; column < (has_table ? arrays->selection.count : 1); column++) {
        const char *names[] = {selected_name(&arrays[ACTUAL], column),
                               selected_name(&arrays[EXPECTED], column)};
        if (has_headers && strcmp(names[0] ? names[0] : "", names[1] ? names[1] : "") != 0)
            traits.renamed = smaller(traits.renamed, column);
        if (is_text_column(&arrays[ACTUAL], column) || is_text_column(&arrays[EXPECTED], column))
            continue;
        enum dtype actual = selected_dtype(&arrays[ACTUAL], column);
        enum dtype expected = selected_dtype(&arrays[EXPECTED], column);
        *(dtype_is_float(actual) || dtype_is_float(expected) ? &traits.has_floats : &traits.has_integers) =
            true;
        traits.types_differ |= actual != expected;
    }
    return traits;
}

static void conclude_shapes(struct array_pair *pair, struct outcome *outcome)
{
    outcome->verdict = VERDICT_SHAPE_DIFFERS;
    for (int side = 0; side < 2; side++) {
        struct shape *shape = &pair->arrays[side].schema.shape;
        if (pair->borrows_shape[side])
            *shape = (struct shape){1, {shape_rows(shape) * shape_columns(shape)}};
    }
}

bool array_pair_conclude(struct array_pair *pair, struct outcome *outcome, struct error *error)
{
    const struct array *arrays = outcome->arrays = pair->arrays;
    for (int side = 0; side < 2; side++) {
        outcome->files[side] = arrays[side].file;
        outcome->array_names[side] = arrays[side].name;
    }
    if (!may_be_compared(pair)) {
        conclude_shapes(pair, outcome);
        return true;
    }

    struct column_traits traits = study_columns(arrays);
    if (outcome->options->has_ulp && !outcome->label && traits.has_integers && !traits.has_floats)
        return fail(error, "--ulp counts floats, and both sides hold integers; use --atol") ||
               fail_in(error, arrays->file);

    struct findings *findings = &pair->findings;
    findings_sort(findings);
    for (size_t i = 0; i < findings->first_count; i++)
        settle_cells(arrays, &findings_first(findings)[i]);
    for (int metric = 0; metric < METRIC_COUNT && arrays->selection.count; metric++)
        settle_cells(arrays, &findings->worst[metric]);
    if (findings->map)
        map_cover(findings->map, shape_rows(&arrays->schema.shape));

    outcome->findings = findings;
    outcome->count = shape_rows(&arrays->schema.shape) * arrays->selection.count;
    outcome->unit = "values";
    outcome->renamed_column = traits.renamed;
    outcome->types_differ = outcome->options->bitwise && traits.types_differ;
    outcome->verdict = traits.renamed == UINT64_MAX ? verdict_on_values(outcome) : VERDICT_NAMES_DIFFER;
    return true;
}
