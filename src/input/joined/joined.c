// Surveys the files, and describes the array that they make.
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/parallel.h"
#include "input/joined/parts.h"

// A packed part up to this size is unpacked into a temporary file, so that many are unpacked side by side.
#define MOST_SPOOLED (16 * MIB)

static bool survey_part(void *context, uint64_t index, unsigned, struct error *error)
{
    struct joined *joined = context;
    struct part *part = &joined->parts[index];
    part->bytes = input_file_size(joined->files.names[index]);
    bool is_pipe = part->is_pipe = part->bytes == UNKNOWN_SIZE;
    part->elements = UNKNOWN_SIZE;
    log_progress("files", index, joined->files.count);
    // Opening text costs much and tells no rows, and a pipe's writer may wait for those before it to be read.
    if (index && (joined->parts[0].open->array.is_text || is_pipe))
        return true;
    TRY(part_open(joined, index, error));
    const struct array *array = &part->open->array;
    part->elements = part_elements(joined, &array->schema.shape);
    part->bytes = is_pipe ? UNKNOWN_SIZE : array->input_bytes;
    // Every shard must read all of a pipe, to tell it from another.
    part->can_seek = !(is_pipe && array->options->is_shard) && array->decoder->fetch && !array->is_text &&
                     part->elements != UNKNOWN_SIZE &&
                     ((array->source && source_mapped(array->source)) || array->input_bytes <= MOST_SPOOLED);
    if (index)
        part_close(part);
    return true;
}

static bool survey_later_part(void *context, uint64_t index, unsigned worker, struct error *error)
{
    return survey_part(context, index + 1, worker, error);
}

// The length of a row must be known from the start, so a first part that does not declare it is read twice.
static bool count_first_part(struct joined *joined, struct error *error)
{
    if (joined->parts[0].is_pipe)
        return fail(error, "--stack must read this first input twice to count its rows; name a file first");
    struct array *first = &joined->parts[0].open->array;
    bool counted = array_read_in_order(first, nullptr, nullptr, error);
    joined->model.shape.sizes[0] = first->schema.shape.sizes[0];
    part_close(&joined->parts[0]);
    return counted && part_open(joined, 0, error);
}

// A stacked table is a frame of its numeric columns, or of those that --columns picks.
static bool pick_stacked_columns(struct joined *joined, struct error *error)
{
    struct array *first = &joined->parts[0].open->array;
    const char *list = joined->files.options->columns;
    const struct read_options *options = first->options = joined->files.options;
    bool picked = list ? selection_parse(list, &first->schema, &first->selection, error)
                       : !options->select_for_stack || options->select_for_stack(first, error);
    picked = picked && array_select_numeric(first, error);
    first->options = &joined->part_options;
    TRY(picked);
    if (!list && !options->select_for_stack && first->selection.count < joined->part_width)
        log_note(joined->file, "its text columns are left out of the stack");
    joined->part_width = first->selection.count;
    TRY(joined->stacked_columns = allocate(joined->part_width, sizeof(uint64_t), error));
    for (uint64_t i = 0; i < joined->part_width; i++)
        joined->stacked_columns[i] = selection_position(&first->selection, i);
    return true;
}

static bool survey(struct joined *joined, struct error *error)
{
    TRY(!joined->files.model || joined_read_model(joined, error));
    TRY(survey_part(joined, 0, 0, error));
    joined->part_width = shape_columns(&joined->model.shape);
    if (joined->files.stacks && joined->model.columns)
        TRY(pick_stacked_columns(joined, error));
    if (joined->files.stacks && shape_rows(&joined->model.shape) == UNKNOWN_SIZE)
        TRY(count_first_part(joined, error));
    unsigned threads = (unsigned)smaller(joined->part_options.threads, joined->files.most_open);
    return parallel_for(threads, joined->files.count - 1, survey_later_part, joined, error);
}

static bool describe_stack(struct array *array, struct error *error)
{
    struct joined *joined = array->state;
    const struct shape *frame = &joined->model.shape;
    if (frame->rank == MAX_AXES)
        return fail(error, "a stack of it would have over %d axes; reshape it with --shape", MAX_AXES);
    array->schema = (struct schema){.is_complex = joined->model.is_complex, .shape = {frame->rank + 1, {0}}};
    memcpy(array->schema.shape.sizes + 1, frame->sizes, (size_t)frame->rank * sizeof *frame->sizes);
    if (joined->stacked_columns)
        array->schema.shape.sizes[2] = joined->part_width;
    joined->stacks_rows = true;
    for (size_t i = 0; i < joined->files.count; i++)
        joined->parts[i].elements = shape_columns(&array->schema.shape);
    return true;
}

static bool describe(struct array *array, struct error *error)
{
    struct joined *joined = array->state;
    const struct array *first = &joined->parts[0].open->array;
    array->file = joined->file;
    array->name = joined->name;
    array->format = joined->format;
    array->is_text = first->is_text;
    snprintf(array->details, sizeof array->details, "%zu files, %s", joined->files.count,
             joined->files.stacks ? "stacked" : "joined by rows");
    TRY(joined->files.stacks ? describe_stack(array, error)
                             : schema_copy(&joined->model, &array->schema, error));
    array->schema.shape.rank += !array->schema.shape.rank;
    joined_settle(array);

    joined->is_grid = !joined->stacked_columns;
    for (size_t i = 0; i < joined->files.count; i++) {
        joined->is_grid &= joined->parts[i].can_seek;
        if (ckd_add(&array->input_bytes, array->input_bytes, joined->parts[i].bytes))
            array->input_bytes = UNKNOWN_SIZE;
    }
    if (joined->is_grid)
        array->decoder = &joined_grid_decoder;
    else if (first->decoder->decode_on_gpu && !joined->stacked_columns)
        array->decoder = &joined_gpu_stream_decoder;

    array_select_all(array);
    if (joined->stacked_columns) // --columns has been applied
        array->options = &joined->part_options;
    const char *list = array->options->columns;
    return !list || selection_parse(list, &array->schema, &array->selection, error);
}

bool joined_open(const struct joined_files *files, struct array *array, struct error *error)
{
    struct joined *joined = allocate(1, sizeof *joined, error);
    TRY(joined);
    *array = (struct array){.options = files->options, .decoder = &joined_stream_decoder, .state = joined};
    *joined = (struct joined){
        .files = *files,
        .part_options = *files->options,
        .parts =
            allocate(files->count + 1, sizeof *joined->parts, error), // the last gives only the total of rows
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .failed_part = SIZE_MAX,
    };
    joined->part_options.columns = nullptr;
    if (joined->parts && survey(joined, error) && describe(array, error))
        return true;
    array_close(array);
    return fail_in(error, files->names[0]);
}
