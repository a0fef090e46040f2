#include "commands/reducing.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "shard/slot_words.h"

bool emit_partial(const struct job *job, const struct reduction *reduction, const struct array *pair,
                  struct error *error)
{
    struct partial_body body = {.has_own_files = job->has_own_files};
    words_put(&body.settings, reduction->scope);
    words_put(&body.settings, (uint64_t)reduction->point_sets);
    words_put(&body.settings, reduction->keep_zeros);
    put_slots(&body.state, &reduction->slots);
    return partial_print(job->options, job->printer, reduction->array, pair, &body, error);
}

bool merge_reductions(struct partials *partials, const struct statistic *statistic,
                      struct reduction *reduction, struct error *error)
{
    const struct array *array = &partials->arrays[0];
    reduction_init(reduction, statistic, (enum scope)words_get_at_most(partials->settings, SCOPE_ROW));
    reduction->point_sets = (int)words_get_at_most(partials->settings, (uint64_t)partials->array_count);
    reduction->keep_zeros = words_get(partials->settings);
    reduction->array = array;
    uint64_t columns = array->selection.count;
    for (size_t i = 0; i < partials->count; i++) {
        uint64_t row = partials_first_row(partials, i);
        struct slot_bounds bounds = {reduction->scope == SCOPE_ROW && !reduction->point_sets ? row : 0,
                                     reduction_slot_count(reduction), row * columns,
                                     shape_rows(&array->schema.shape) * columns};
        TRY(merge_slots(partials_state(partials, i), &reduction->slots, bounds, error));
    }
    return partials_check_read(partials, error);
}

static void note_text_columns(const char *file, const struct value *names, size_t count)
{
    char list[200];
    size_t used = 0;
    for (size_t i = 0; i < count && used < sizeof list; i++) {
        const char *comma = i ? ", " : "";
        used += (size_t)(names[i].kind == VALUE_TEXT
                             ? snprintf(list + used, sizeof list - used, "%s%s", comma, names[i].text)
                             : snprintf(list + used, sizeof list - used, "%s%" PRIu64, comma,
                                        (uint64_t)names[i].integer));
    }
    log_note(file, "left out %zu text column%s: %s%s", count, count > 1 ? "s" : "", list,
             used < sizeof list ? "" : "...");
}

bool emit_reduced(struct printer *printer, const struct array *array, struct result result,
                  struct error *error)
{
    const struct column *columns = array->options->columns ? nullptr : array->schema.columns;
    uint64_t width = columns ? array->schema.shape.sizes[1] : 0;
    struct value *names = allocate(width, sizeof *names, error);
    TRY(names);
    size_t count = 0;
    for (uint64_t i = 0; i < width; i++)
        if (columns[i].is_text)
            names[count++] = columns[i].name ? text_value(columns[i].name) : integer_value(i);
    if (count)
        note_text_columns(array->file, names, count);

    result.file = array->file;
    result.array = array->name;
    result.schema = &array->schema;
    result.text_columns = list_value(names, count);
    bool emitted = printer_emit(printer, &result, error);
    free(names);
    return emitted;
}
