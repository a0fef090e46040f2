#include "input/joined/parts.h"

#include <inttypes.h>
#include <stdlib.h>

static void widen_model(struct schema *model, const struct schema *schema)
{
    uint64_t columns = model->columns || schema->columns ? shape_columns(&model->shape) : 1;
    for (uint64_t i = 0; i < columns; i++) {
        enum dtype *dtype = model->columns ? &model->columns[i].dtype : &model->dtype;
        *dtype = dtype_common(*dtype, schema_column_dtype(schema, i));
    }
}

static bool check_shape(const struct joined *joined, const struct schema *schema, struct error *error)
{
    struct shape shape = schema->shape;
    const struct shape *model = &joined->model.shape;
    if (!joined->files.stacks || shape.sizes[0] == UNKNOWN_SIZE)
        shape.sizes[0] = model->sizes[0];
    bool are_single_columns = shape.rank <= 2 && model->rank <= 2 && shape_columns(&shape) == 1 &&
                              shape_columns(model) == 1 && !joined->files.stacks;
    if (joined->files.stacks && schema->columns && !joined->model.columns)
        return fail(error, "it is a table, but %s is not; name a table first", joined->file);
    if (schema->is_complex != joined->model.is_complex)
        return fail(error, "only one of it and %s is complex; join like with like", joined->file);
    return are_single_columns || shape_equal(&shape, model) ||
           fail(error, "its shape, %s, does not fit the %s of %s; %s", shape_spell(&schema->shape).text,
                shape_spell(model).text, joined->file,
                joined->files.stacks ? "--stack needs equal shapes" : "--concat needs rows of one shape");
}

// A part with no header takes the first one's names, as the pieces that split(1) makes do.
static bool check_names(const struct joined *joined, const struct schema *schema, struct error *error)
{
    for (uint64_t i = 0; schema->columns && i < schema->shape.sizes[1]; i++) {
        const char *name = schema->columns[i].name;
        const char *wanted = joined->model.columns ? joined->model.columns[i].name : nullptr;
        if (name && (!wanted || strcmp(name, wanted) != 0))
            return fail(error, "column %" PRIu64 " is named '%s', but '%s' in %s; give the files one header",
                        i, name, wanted ? wanted : "", joined->file);
    }
    return true;
}

static bool become_model(struct joined *joined, const struct array *array, struct error *error)
{
    TRY(joined->file = copy_text(array->file, strlen(array->file), error));
    TRY(!array->name || (joined->name = copy_text(array->name, strlen(array->name), error)));
    joined->format = array->format;
    return schema_copy(&array->schema, &joined->model, error);
}

uint64_t part_elements(const struct joined *joined, const struct shape *shape)
{
    uint64_t rows = shape_rows(shape);
    return rows == UNKNOWN_SIZE
               ? rows
               : rows * (joined->stacked_columns ? joined->part_width : larger(shape_columns(shape), 1));
}

static bool open_and_check(struct joined *joined, const char *name, struct open_part *open,
                           struct error *error)
{
    TRY(input_open(&open->input, name, &joined->part_options, error));
    if (open->input.count != 1)
        return fail(error, "holds %zu arrays; pick the one to join, as in %s:%s", open->input.count,
                    open->input.file, open->input.names[0]);
    TRY(input_open_array(&open->input, 0, &open->array, error));
    const struct schema *schema = &open->array.schema;
    if (!joined->file)
        return become_model(joined, &open->array, error);
    TRY(check_shape(joined, schema, error) && check_names(joined, schema, error));
    pthread_mutex_lock(&joined->lock);
    widen_model(&joined->model, schema);
    pthread_mutex_unlock(&joined->lock);
    return true;
}

bool part_open(struct joined *joined, size_t index, struct error *error)
{
    struct part *part = &joined->parts[index];
    if (part->open)
        return true;
    part->open = allocate(1, sizeof *part->open, error);
    if (part->open && open_and_check(joined, joined->files.names[index], part->open, error))
        return true;
    part_close(part);
    return fail_in(error, joined->files.names[index]);
}

bool joined_read_model(struct joined *joined, struct error *error)
{
    struct open_part open = {};
    bool is_read = open_and_check(joined, joined->files.model, &open, error);
    array_close(&open.array);
    input_close(&open.input);
    return is_read || fail_in(error, joined->files.model);
}

void part_close(struct part *part)
{
    if (!part->open)
        return;
    array_close(&part->open->array);
    input_close(&part->open->input);
    free(part->open);
    part->open = nullptr;
}

static bool check_count(const struct joined *joined, const struct part *part, struct error *error)
{
    uint64_t elements = part_elements(joined, &part->open->array.schema.shape);
    if (part->elements == UNKNOWN_SIZE || elements == UNKNOWN_SIZE || elements == part->elements)
        return true;
    if (joined->files.stacks)
        return fail(error, "it has %" PRIu64 " values, but %s has %" PRIu64 "; --stack needs equal shapes",
                    elements, joined->file, part->elements);
    return fail(error, "changed while being read; run again once nothing writes to it");
}

static bool select_columns(const struct array *array, struct array *part, struct error *error)
{
    const struct joined *joined = array->state;
    struct selection wanted = joined->stacked_columns
                                  ? (struct selection){joined->part_width, joined->stacked_columns}
                                  : array->selection;
    uint64_t *positions = nullptr;
    if (wanted.positions) {
        TRY(positions = allocate(wanted.count, sizeof *positions, error));
        memcpy(positions, wanted.positions, wanted.count * sizeof *positions);
    }
    array_select(part, (struct selection){wanted.count, positions});
    for (uint64_t i = 0; part->schema.columns && !array->tiling.wants_spellings && i < wanted.count; i++)
        if (part->schema.columns[selection_position(&wanted, i)].is_text)
            return fail(error,
                        "column %" PRIu64 " holds text, but numbers in %s; leave it out with --columns",
                        selection_position(&wanted, i), joined->file);
    return true;
}

static bool prepare(const struct array *array, struct array *part, struct error *error)
{
    const struct joined *joined = array->state;
    if ((joined->stacks_rows || joined->is_reshaped) && !joined->stacked_columns) {
        struct shape view = array->schema.shape;
        view.sizes[0] = joined->stacks_rows ? 1 : UNKNOWN_SIZE;
        TRY(array_reshape(part, &view, error));
    }
    struct tiling tiling = array->tiling;
    tiling.wants_seeking = joined->is_grid;
    tiling.is_gathered = joined->gathers_tiles;
    if (joined->stacked_columns) {
        tiling.wants_whole_rows = tiling.wants_row_order = true;
        tiling.ignores_rows = false;
    }
    return select_columns(array, part, error) && array_start(part, &tiling, error);
}

// With the lock held.
static void keep_failure(struct joined *joined, size_t index, struct error *error)
{
    error_blame(error, joined->files.names[index]);
    if (index < joined->failed_part) {
        joined->failed_part = index;
        joined->failure = *error;
    }
}

void part_start_if_waiting(struct array *array, size_t index)
{
    struct joined *joined = array->state;
    struct part *part = &joined->parts[index];
    enum part_state waiting = PART_WAITING;
    if (!atomic_compare_exchange_strong(&part->state, &waiting, PART_STARTING))
        return;
    struct error error;
    bool started = part_open(joined, index, &error) && check_count(joined, part, &error) &&
                   prepare(array, &part->open->array, &error);
    pthread_mutex_lock(&joined->lock);
    if (!started)
        keep_failure(joined, index, &error);
    part->state = started ? PART_STARTED : PART_FAILED;
    pthread_cond_broadcast(&joined->changed);
    pthread_mutex_unlock(&joined->lock);
}

struct array *part_start(struct array *array, size_t index, struct error *error)
{
    struct joined *joined = array->state;
    struct part *part = &joined->parts[index];
    if (part->state != PART_STARTED) {
        part_start_if_waiting(array, index);
        pthread_mutex_lock(&joined->lock);
        while (part->state == PART_STARTING)
            pthread_cond_wait(&joined->changed, &joined->lock);
        if (part->state != PART_STARTED)
            *error = joined->failure;
        pthread_mutex_unlock(&joined->lock);
    }
    return part->state == PART_STARTED ? &part->open->array : nullptr;
}

// Called with the lock held, or before there are workers.
static void count_rows(struct array *array)
{
    struct joined *joined = array->state;
    uint64_t columns = shape_columns(&array->schema.shape);
    for (; joined->counted < joined->files.count; joined->counted++) {
        struct part *part = &joined->parts[joined->counted];
        if (part->elements == UNKNOWN_SIZE)
            break;
        part[1].first_row = part->first_row + (joined->stacks_rows ? 1 : part->elements / larger(columns, 1));
    }
}

bool part_finish(struct array *array, size_t index, struct error *error)
{
    struct joined *joined = array->state;
    struct part *part = &joined->parts[index];
    const struct schema *schema = &part->open->array.schema;
    bool finished = array_finish(&part->open->array, error) && check_count(joined, part, error);

    pthread_mutex_lock(&joined->lock);
    if (!finished)
        keep_failure(joined, index, error);
    if (finished && part->elements == UNKNOWN_SIZE)
        part->elements = part_elements(joined, &schema->shape);
    if (schema->columns)
        widen_model(&joined->model, schema);
    if (part->is_pipe)
        array->pipes_checksum += (2 * index + 1) * source_fingerprint(part->open->array.file_source);
    count_rows(array);
    part->state = PART_DONE;
    pthread_cond_broadcast(&joined->changed);
    pthread_mutex_unlock(&joined->lock);
    part_close(part);
    return finished;
}

struct hand *joined_hand(struct joined *joined, const struct workspace *owner, struct error *error)
{
    for (struct hand *hand = joined->hands; hand; hand = hand->next)
        if (hand->owner == owner)
            return hand;
    struct hand *hand = allocate(1, sizeof *hand, error);
    if (hand) {
        *hand = (struct hand){.owner = owner, .next = joined->hands};
        joined->hands = hand;
    }
    return hand;
}

void copy_lines(const struct tile *tile, size_t line, struct workspace *into)
{
    size_t size = dtype_size(tile->dtype), width = tile->region.width;
    size_t run = tile->stride == width ? tile->region.lines : 1;
    for (size_t i = 0; i < tile->region.lines; i += run) {
        size_t at = (line + i) * width;
        memcpy((char *)into->values.data + at * size, tile_line(tile, i), run * width * size);
        if (tile->residues)
            memcpy((int16_t *)into->residues.data + at, tile->residues + i * tile->stride,
                   run * width * sizeof(int16_t));
    }
}

static void settle_types(struct array *array)
{
    const struct joined *joined = array->state;
    const struct schema *model = &joined->model;
    array->schema.dtype = model->dtype;
    for (uint64_t i = 0; array->schema.columns && i < model->shape.sizes[1]; i++)
        array->schema.columns[i].dtype = model->columns[i].dtype;
    bool has_floats = false;
    for (uint64_t i = 0; joined->stacked_columns && i < joined->part_width; i++) {
        has_floats |= dtype_is_float(model->columns[joined->stacked_columns[i]].dtype);
        array->schema.dtype = has_floats ? DTYPE_F64 : DTYPE_I64;
    }
}

static void settle_rows(struct array *array)
{
    struct joined *joined = array->state;
    count_rows(array);
    size_t count = joined->files.count;
    array->schema.shape.sizes[0] = joined->counted == count ? joined->parts[count].first_row : UNKNOWN_SIZE;
}

void joined_settle(struct array *array)
{
    settle_rows(array);
    settle_types(array);
}

bool joined_reshape(struct array *array, const struct shape *shape, struct error *error)
{
    struct joined *joined = array->state;
    uint64_t columns = shape_unknown_axis(shape) > 0 || !shape->rank ? 0 : shape_columns(shape);
    for (size_t i = 0; i < joined->files.count; i++) {
        uint64_t elements = joined->parts[i].elements;
        if (!columns || (elements != UNKNOWN_SIZE && elements % columns) ||
            (joined->stacked_columns && columns != joined->part_width))
            return fail(error, "does not divide into rows of the shape %s; give --shape",
                        shape_spell(shape).text) ||
                   fail_in(error, joined->files.names[i]);
    }
    array->schema.shape = *shape;
    joined->is_reshaped = true;
    joined->stacks_rows = false;
    joined->counted = 0;
    settle_rows(array);
    return true;
}

bool joined_finish(struct array *array, struct error *error)
{
    struct joined *joined = array->state;
    // What is still open lay at the edge of a shard, or under a worker's last tile.
    for (size_t i = 0; i < joined->files.count; i++)
        if (joined->parts[i].state == PART_STARTED && joined->parts[i].open->array.seekable)
            part_finish(array, i, error);
    joined_settle(array);
    *error = joined->failure;
    return joined->failed_part == SIZE_MAX;
}

void joined_close(void *state)
{
    struct joined *joined = state;
    for (size_t i = 0; joined->parts && i < joined->files.count; i++)
        part_close(&joined->parts[i]);
    for (struct hand *hand = joined->hands, *next; hand; hand = next) {
        next = hand->next;
        workspace_free(&hand->workspace);
        free(hand);
    }
    schema_free(&joined->model);
    free(joined->parts);
    free(joined->file);
    free(joined->name);
    free(joined->stacked_columns);
    free(joined);
}
