#include "commands/commands.h"
#include "commands/scoped.h"
#include "common/extremes.h"

// One end of a slot's range, as a value and its place.
static void describe_end(const struct scoped_result *scoped, struct number number, uint64_t index,
                         uint64_t *index_room, struct field *value, struct field *place)
{
    const struct array *array = scoped->reduction->array;
    uint64_t row = index / array->selection.count;
    uint64_t column = index % array->selection.count;
    uint64_t position = selection_position(&array->selection, column);
    value->value = number_value(number, column_is_integer(array, column));
    if (scoped->reduction->scope == SCOPE_ALL) {
        shape_index(&array->schema.shape, row, position, index_room);
        place->value = index_value(index_room, array->schema.shape.rank);
    } else {
        place->value = integer_value(scoped->reduction->scope == SCOPE_COLUMN ? row : position);
    }
}

static size_t describe(const struct scoped_result *scoped, uint64_t slot, struct field *fields)
{
    const struct extremes *page = slots_page(&scoped->reduction->slots, slot);
    const struct extremes *found = page ? &page[slot % SLOTS_PER_PAGE] : &(struct extremes){};
    fields[0] = (struct field){"count", integer_value(scoped->slot_elements - found->missing)};
    fields[1] = (struct field){"missing", integer_value(found->missing)};
    fields[2] = (struct field){"min", {.kind = VALUE_ABSENT}};
    fields[3] = (struct field){"argmin", {.kind = VALUE_NO_INDEX}};
    fields[4] = (struct field){"max", {.kind = VALUE_ABSENT}};
    fields[5] = (struct field){"argmax", {.kind = VALUE_NO_INDEX}};
    if (found->has_values) {
        describe_end(scoped, extremes_min(found), found->min_index, scoped->indices[0], &fields[2],
                     &fields[3]);
        describe_end(scoped, extremes_max(found), found->max_index, scoped->indices[1], &fields[4],
                     &fields[5]);
    }
    return 6;
}

static const struct scoped_command minmax = {"minmax", &extremes_statistic, describe};

static bool find_extremes(const struct job *job, struct array *array, enum status *, struct error *error)
{
    if (array->schema.is_complex)
        return fail(error, "complex numbers have no order; save the real parts or the magnitudes");
    return run_scoped(&minmax, job, array, error);
}

enum status run_minmax(const struct options *options, struct printer *printer)
{
    return run_on_each_array(options, printer, find_extremes);
}

bool merge_minmax(struct partials *partials, const struct options *, struct printer *printer, enum status *,
                  struct error *error)
{
    return merge_scoped(&minmax, partials, printer, error);
}
