#include "commands/batch.h"
#include "commands/commands.h"
#include "engine/stream.h"

// The rows of a stream, and the types of a text table, are known only at the end.
static bool settle_schema(const struct job *job, struct array *array, struct error *error)
{
    bool is_settled = !array->is_text && shape_rows(&array->schema.shape) != UNKNOWN_SIZE;
    return (is_settled && !array->options->forbid_nan) || stream_read_through(array, &job->engine, error);
}

static size_t describe_column(const void *context, uint64_t index, struct field *fields)
{
    const struct array *array = context;
    uint64_t position = selection_position(&array->selection, index);
    const struct column *column = &array->schema.columns[position];
    fields[0] = (struct field){"column", integer_value(position)};
    fields[1] = (struct field){"name", column->name ? text_value(column->name)
                                                    : (struct value){.kind = VALUE_OMITTED}};
    fields[2] = (struct field){"type", text_value(column->is_text ? "text" : dtype_name(column->dtype))};
    return 3;
}

static bool describe(const struct job *job, struct array *array, enum status *, struct error *error)
{
    TRY(settle_schema(job, array, error));
    const struct field fields[] = {{"format", text_value(array->format)},
                                   {"details", text_value(array->details)}};
    struct result result = {
        .command = "info",
        .file = array->file,
        .array = array->name,
        .schema = &array->schema,
        .tabulates_schema = true,
        .fields = fields,
        .field_count = COUNT_OF(fields),
    };
    uint64_t count = array->selection.count;
    if (array->schema.columns)
        result.listing = (struct listing){"columns", count, {1, {count}}, describe_column, array};
    return printer_emit(job->printer, &result, error);
}

enum status run_info(const struct options *options, struct printer *printer)
{
    return run_on_each_array(options, printer, describe);
}
