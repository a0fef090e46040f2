#include <inttypes.h>

#include "base/log.h"
#include "commands/commands.h"
#include "commands/reducing.h"
#include "common/points.h"
#include "cpu/sum.h"
#include "input/input.h"
#include "reduce/point_columns.h"

static bool check_lengths(const struct array *array, const struct array *pair, struct error *error)
{
    uint64_t points = count_points(&array->schema.shape);
    uint64_t pair_points = pair ? count_points(&pair->schema.shape) : points;
    return points == pair_points || points == UNKNOWN_SIZE || pair_points == UNKNOWN_SIZE ||
           fail(error, "has %" PRIu64 " points, but %s has %" PRIu64 "; --pair needs as many", points,
                pair->file, pair_points);
}

static struct value find_mean(const struct sum_page *page, size_t first_slot, uint64_t count,
                              struct value *axes)
{
    if (!count)
        return (struct value){.kind = VALUE_ABSENT, .count = POINT_AXES};
    for (size_t axis = 0; axis < POINT_AXES; axis++)
        axes[axis] = float_value(exact_sum_divide(sum_in_page(page, first_slot + axis), count));
    return list_value(axes, POINT_AXES);
}

static bool emit(const struct reduction *reduction, const struct array *pair, struct printer *printer,
                 struct error *error)
{
    const struct array *array = reduction->array;
    TRY(check_lengths(array, pair, error) || fail_in(error, array->file));
    const struct sum_page *page = slots_page(&reduction->slots, 0);
    uint64_t points = count_points(&array->schema.shape);
    uint64_t zero = (uint64_t)exact_sum_integer(sum_in_page(page, SLOT_ZERO_POINTS));
    uint64_t missing = (uint64_t)exact_sum_integer(sum_in_page(page, SLOT_MISSING_POINTS));
    uint64_t count = points - zero - missing;
    if (zero)
        log_note(array->file, "left out %" PRIu64 " point%s at (0,0,0); --keep-zeros counts such points",
                 zero, zero > 1 ? "s" : "");

    struct value axes[2][POINT_AXES];
    const struct field fields[] = {
        {"points", integer_value(points)},
        {"count", integer_value(count)},
        {"zero", integer_value(zero)},
        {"missing", integer_value(missing)},
        {"mean", find_mean(page, 0, count, axes[0])},
        {"pair_file", text_value(pair ? pair->file : "")},
        {"pair_mean", find_mean(page, POINT_AXES, count, axes[1])},
    };
    struct result result = {
        .command = "mean3", .fields = fields, .field_count = COUNT_OF(fields) - (pair ? 0 : 2)};
    return emit_reduced(printer, array, result, error);
}

static bool average(const struct job *job, struct array *array, struct array *pair, struct error *error)
{
    struct shape shapes[2];
    if (job->has_own_files && array->schema.shape.rank < 2)
        return fail(error, "points need an axis of 3; give --shape -1,3");
    TRY(select_points(array, &shapes[0], error));
    TRY(!pair || select_points(pair, &shapes[1], error) || fail_in(error, pair->file));
    TRY(check_lengths(array, pair, error));

    struct reduction reduction;
    reduction_init_points(&reduction, pair ? 2 : 1, job->options->mean3.keep_zeros);
    bool done = reduction_run(&reduction, array, pair, &job->engine, error);
    if (done) {
        restore_shape(array, &shapes[0]);
        if (pair)
            restore_shape(pair, &shapes[1]);
        done = job->options->engine.shard.count ? emit_partial(job, &reduction, pair, error)
                                                : emit(&reduction, pair, job->printer, error);
    }
    reduction_free(&reduction);
    return done;
}

static bool average_pair(const struct job *job, struct array *array, struct input *input, struct error *error)
{
    if (input->count != 1)
        return fail(error, "holds several arrays; give --pair one of them, as FILE:NAME") ||
               fail_in(error, input->file);
    struct array pair;
    TRY(input_open_array(input, 0, &pair, error));
    bool done = average(job, array, &pair, error);
    array_close(&pair);
    return done;
}

static bool find_centroid(const struct job *job, struct array *array, enum status *, struct error *error)
{
    if (!job->options->mean3.pair)
        return average(job, array, nullptr, error);
    struct input input;
    TRY(input_open(&input, job->options->mean3.pair, &job->options->read, error));
    bool done = average_pair(job, array, &input, error);
    input_close(&input);
    return done;
}

enum status run_mean3(const struct options *options, struct printer *printer)
{
    struct options of_points = *options;
    of_points.read.select_for_stack = choose_table_columns;
    return run_on_each_array(&of_points, printer, find_centroid);
}

bool merge_mean3(struct partials *partials, const struct options *, struct printer *printer, enum status *,
                 struct error *error)
{
    struct reduction reduction;
    bool done = merge_reductions(partials, &sum_statistic, &reduction, error) &&
                emit(&reduction, partials->array_count > 1 ? &partials->arrays[1] : nullptr, printer, error);
    reduction_free(&reduction);
    return done;
}
