#include "input/text/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "input/text/detect.h"
#include "input/text/state.h"

static bool start(struct array *array, struct error *error)
{
    struct table *table = array->state;
    array->transposed = array->seekable = false;
    framer_start(&table->framer, array, &table->layout);
    relay_init(&table->relay, table->first_line);
    table->converter.array = array;
    table->converter.layout = &table->layout;
    table->converter.missing = &table->missing;
    TRY(table->is_float = allocate(array->selection.count, sizeof *table->is_float, error));
    return converter_start(&table->converter, error);
}

static bool frame(struct array *array, struct workspace *workspace, struct chunk *chunk, struct error *error)
{
    struct table *table = array->state;
    return framer_cut(&table->framer, workspace, chunk, error);
}

static bool decode(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                   struct tile *tile, struct error *error)
{
    struct passage passage = table_enter(array->state, chunk);
    return table_pass(array->state, &passage, workspace, tile, error);
}

static bool skip(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                 struct error *error)
{
    return decode(array, workspace, chunk, nullptr, error);
}

static bool finish(struct array *array, struct error *error)
{
    const struct table *table = array->state;
    struct place reached = table->relay.place;
    if (table->declared_rows != UNKNOWN_SIZE)
        return reached.row >= table->declared_rows || reached.offset < table->framer.data_end ||
               fail(error,
                    "ends after %" PRIu64 " of the %" PRIu64
                    " rows that its header declares; get a whole copy",
                    reached.row, table->declared_rows);
    array->schema.shape.sizes[0] = reached.row;
    for (uint64_t i = 0; i < array->selection.count; i++)
        if (table->is_float[i])
            array->schema.columns[selection_position(&array->selection, i)].dtype = DTYPE_F64;
    return true;
}

static void close_table(void *state)
{
    struct table *table = state;
    missing_list_free(&table->missing);
    converter_free(&table->converter);
    free(table->is_float);
    free(table);
}

static const struct decoder cpu_decoder = {
    .start = start, .frame = frame, .decode = decode, .skip = skip, .finish = finish, .close = close_table};

#if ARRSTAT_CUDA
static const struct decoder plain_decoder = {.start = start,
                                             .frame = frame,
                                             .decode = decode,
                                             .decode_on_gpu = table_decode_on_gpu,
                                             .skip = skip,
                                             .finish = finish,
                                             .close = close_table};
#endif

static struct table *new_table(struct array *array, struct error *error)
{
    struct table *table = array->state = allocate(1, sizeof *table, error);
    array->decoder = &cpu_decoder;
    array->is_text = true;
    return table && missing_list_parse(&table->missing, array->options->missing_values, error) ? table
                                                                                               : nullptr;
}

bool table_open(struct array *array, struct error *error)
{
    struct table *table = new_table(array, error);
    struct detection detection;
    TRY(table && detect_table(array, &table->missing, &detection, error));
    table->layout = detection.layout;
    table->first_line = detection.first_line;
    table->declared_rows = UNKNOWN_SIZE;
    table->framer.is_ruled = detection.is_ruled;
#if ARRSTAT_CUDA
    // Otherwise the card would hand every chunk back, and `auto` must not count on it.
    if (detection.is_plain)
        array->decoder = &plain_decoder;
#endif
    array->input_bytes = source_remaining(array->source);
    return true;
}

bool table_open_declared(struct array *array, const struct declared_table *declared, struct error *error)
{
    struct table *table = new_table(array, error);
    size_t width = declared->column_count;
    TRY(table);
    if (!width)
        return fail(error, "its header declares no columns; check the file");
    table->layout = (struct layout){{BLANKS, '.', width}, width};
    table->first_line = declared->first_line;
    table->declared_rows = declared->rows;

    table->converter.has_declared_types = true;

    array->input_bytes = source_remaining(array->source);
    if (declared->rows > array->input_bytes / width || declared->rows == UNKNOWN_SIZE)
        return fail(error, "is too short for the %" PRIu64 " rows that its header declares; get a whole copy",
                    declared->rows);
    array->schema = (struct schema){.dtype = DTYPE_F64, .shape = {2, {declared->rows, width}}};
    TRY(array->schema.columns = allocate(width, sizeof(struct column), error));
    for (size_t i = 0; i < width; i++) {
        const char *name = declared->columns[i].name;
        array->schema.columns[i].dtype = declared->columns[i].dtype;
        TRY(!name || (array->schema.columns[i].name = copy_text(name, strlen(name), error)));
    }
    snprintf(array->details, sizeof array->details, "text, rows from line %" PRIu64, declared->first_line);
    return true;
}
