#include "commands/commands.h"
#include "commands/scoped.h"
#include "cpu/sum.h"

static size_t describe(const struct scoped_result *scoped, uint64_t slot, struct field *fields)
{
    const struct reduction *reduction = scoped->reduction;
    const struct sum_page *page = slots_page(&reduction->slots, slot);
    struct exact_sum sum = sum_in_page(page, slot % SLOTS_PER_PAGE);
    uint64_t missing = page ? page->missing[slot % SLOTS_PER_PAGE] : 0;
    uint64_t count = scoped->slot_elements - missing;
    bool is_integer = reduction->scope == SCOPE_COLUMN ? column_is_integer(reduction->array, slot)
                                                       : scoped->is_all_integers;
    fields[0] = (struct field){"count", integer_value(count)};
    fields[1] = (struct field){"missing", integer_value(missing)};
    if (is_integer)
        fields[2] = (struct field){"sum", integer_value(exact_sum_integer(sum))};
    else
        fields[2] = (struct field){"sum", float_value(exact_sum_divide(sum, 1))};
    if (count)
        fields[3] = (struct field){"mean", float_value(exact_sum_divide(sum, count))};
    else
        fields[3] = (struct field){"mean", {.kind = VALUE_ABSENT}};
    return 4;
}

static const struct scoped_command colsum = {"colsum", &sum_statistic, describe};

static bool add_up(const struct job *job, struct array *array, enum status *, struct error *error)
{
    return run_scoped(&colsum, job, array, error);
}

enum status run_colsum(const struct options *options, struct printer *printer)
{
    return run_on_each_array(options, printer, add_up);
}

bool merge_colsum(struct partials *partials, const struct options *, struct printer *printer, enum status *,
                  struct error *error)
{
    return merge_scoped(&colsum, partials, printer, error);
}
