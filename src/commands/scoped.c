#include "commands/scoped.h"

static size_t describe_row(const void *context, uint64_t row, struct field *fields)
{
    const struct scoped_result *scoped = context;
    fields[0] = (struct field){"row", integer_value(row)};
    return 1 + scoped->command->describe(scoped, row, fields + 1);
}

static size_t describe_column(const void *context, uint64_t column, struct field *fields)
{
    const struct scoped_result *scoped = context;
    const struct array *array = scoped->reduction->array;
    uint64_t position = selection_position(&array->selection, column);
    size_t count = 0;
    fields[count++] = (struct field){"column", integer_value(position)};
    if (scoped->has_names) {
        const char *name = array->schema.columns[position].name;
        fields[count++] =
            (struct field){"name", name ? text_value(name) : (struct value){.kind = VALUE_OMITTED}};
    }
    return count + scoped->command->describe(scoped, column, fields + count);
}

static struct listing list_columns(const struct array *array, const struct scoped_result *scoped)
{
    const struct shape *shape = &array->schema.shape;
    struct listing listing = {
        "columns", array->selection.count, {1, {array->selection.count}}, describe_column, scoped};
    if (shape->rank > 2 && !array->selection.positions) { // the shape of one frame
        listing.shape.rank = shape->rank - 1;
        memcpy(listing.shape.sizes, shape->sizes + 1, (size_t)listing.shape.rank * sizeof *shape->sizes);
    }
    return listing;
}

static bool emit(const struct scoped_command *command, const struct reduction *reduction,
                 struct printer *printer, struct error *error)
{
    const struct array *array = reduction->array;
    const struct column *table = array->schema.columns;
    uint64_t rows = shape_rows(&array->schema.shape);
    uint64_t columns = array->selection.count;
    uint64_t indices[2][MAX_AXES];
    struct scoped_result scoped = {
        .reduction = reduction,
        .command = command,
        .slot_elements =
            (reduction->scope == SCOPE_ROW ? 1 : rows) * (reduction->scope == SCOPE_COLUMN ? 1 : columns),
        .is_all_integers = table || !dtype_is_float(array->schema.dtype),
        .indices = indices,
    };
    for (uint64_t i = 0; table && i < columns; i++) {
        scoped.is_all_integers &= column_is_integer(array, i);
        scoped.has_names |= table[selection_position(&array->selection, i)].name != nullptr;
    }

    struct field fields[MAX_ENTRY_FIELDS];
    struct result result = {.command = command->name, .fields = fields};
    if (reduction->scope == SCOPE_ALL)
        result.field_count = command->describe(&scoped, 0, fields);
    else if (reduction->scope == SCOPE_ROW)
        result.listing = (struct listing){"rows", rows, {1, {rows}}, describe_row, &scoped};
    else
        result.listing = list_columns(array, &scoped);
    return emit_reduced(printer, array, result, error);
}

bool column_is_integer(const struct array *array, uint64_t column)
{
    return !dtype_is_float(
        schema_column_dtype(&array->schema, selection_position(&array->selection, column)));
}

bool run_scoped(const struct scoped_command *command, const struct job *job, struct array *array,
                struct error *error)
{
    struct reduction reduction;
    reduction_init(&reduction, command->statistic, job->options->scope);
    bool done = array_select_numeric(array, error) &&
                reduction_run(&reduction, array, nullptr, &job->engine, error) &&
                (job->options->engine.shard.count ? emit_partial(job, &reduction, nullptr, error)
                                                  : emit(command, &reduction, job->printer, error));
    reduction_free(&reduction);
    return done;
}

bool merge_scoped(const struct scoped_command *command, struct partials *partials, struct printer *printer,
                  struct error *error)
{
    struct reduction reduction;
    bool done = merge_reductions(partials, command->statistic, &reduction, error) &&
                emit(command, &reduction, printer, error);
    reduction_free(&reduction);
    return done;
}
