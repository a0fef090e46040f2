// Holds sums and extremes to the reference, bit for bit, however the array is stored and cut.
#include <stdio.h>

#include "../support/support.h"
#include "common/extremes.h"
#include "cpu/sum.h"
#include "reduce/reduction.h"
#include "reference.h"
#include "sample.h"

static bool same_double(double a, double b)
{
    return double_bits(a) == double_bits(b) || (isnan(a) && isnan(b));
}

static bool sum_agrees(const struct slots *slots, uint64_t slot, const struct reference *wanted,
                       bool is_integer)
{
    const struct sum_page *page = slots_page(slots, slot);
    struct exact_sum sum = sum_in_page(page, slot % SLOTS_PER_PAGE);
    return page->missing[slot % SLOTS_PER_PAGE] == wanted->missing &&
           same_double(exact_sum_divide(sum, 1), wanted->sum) &&
           (!wanted->count || same_double(exact_sum_divide(sum, wanted->count), wanted->mean)) &&
           (!is_integer || exact_sum_integer(sum) == wanted->integer_sum);
}

static bool is_value(struct number number, long double value)
{
    return (long double)number.value + number.residue == value && !signbit(number.value) == !signbit(value);
}

static bool extremes_agree(const struct slots *slots, uint64_t slot, const struct reference *wanted,
                           size_t first, size_t step)
{
    const struct extremes *found = (const struct extremes *)slots_page(slots, slot) + slot % SLOTS_PER_PAGE;
    if (found->missing != wanted->missing || found->has_values != (wanted->count > 0))
        return false;
    return !wanted->count ||
           (is_value(extremes_min(found), wanted->min) && found->min_index == first + wanted->min_at * step &&
            is_value(extremes_max(found), wanted->max) && found->max_index == first + wanted->max_at * step);
}

static void reduce(struct reduction *reduction, const struct sample *sample,
                   const struct statistic *statistic, enum scope scope, const struct engine *engine)
{
    struct array array;
    struct error error;
    sample_open(sample, &array);
    reduction_init(reduction, statistic, scope);
    assert_ok(reduction_run(reduction, &array, nullptr, engine, &error));
    cr_assert(shape_equal(&array.schema.shape, &sample->shape), "%s", sample->label);
    array_close(&array);
}

// The sample's values are those of the `columns` that it selects.
static void check_scope(const struct sample *sample, size_t columns, enum scope scope,
                        const struct engine *engine)
{
    struct reduction sums;
    struct reduction extremes;
    reduce(&sums, sample, &sum_statistic, scope, engine);
    reduce(&extremes, sample, &extremes_statistic, scope, engine);
    size_t rows = shape_rows(&sample->shape);
    size_t slots = scope == SCOPE_ALL ? 1 : scope == SCOPE_ROW ? rows : columns;
    size_t step = scope == SCOPE_COLUMN ? columns : 1;
    for (size_t slot = 0; slot < slots; slot++) {
        size_t first = scope == SCOPE_ROW ? slot * columns : slot;
        struct reference wanted = reference_reduce(sample->values + first, rows * columns / slots, step);
        const char *fault = !sum_agrees(&sums.slots, slot, &wanted, !dtype_is_float(sample->dtype)) ? "sum"
                            : !extremes_agree(&extremes.slots, slot, &wanted, first, step) ? "extremes"
                                                                                           : nullptr;
        if (fault) {
            cr_expect_fail("%s of slot %zu, scope %d: %s; %s, %u threads, chunks of %zu", fault, slot, scope,
                           sample->label, isa_name(isa_current()), engine->threads,
                           (size_t)engine->chunk_bytes);
            break;
        }
    }
    reduction_free(&sums);
    reduction_free(&extremes);
}

static void check_sample(struct sample *sample, size_t columns, enum device device, uint64_t *seed)
{
    for (enum scope scope = SCOPE_ALL; scope <= SCOPE_ROW; scope++) {
        struct engine engine = engine_at_random(device, sample->count * dtype_size(sample->dtype), seed);
        check_scope(sample, columns, scope, &engine);
    }
    sample_free(sample);
}

static void check_shapes(enum device device, int cases, size_t most_elements, uint64_t seed)
{
    for (int i = 0; i < cases; i++) {
        struct shape shape = {.rank = 1 + (int)random_below(&seed, 3)};
        size_t room = most_elements;
        for (int axis = 0, start = (int)random_below(&seed, 3); axis < shape.rank; axis++) {
            size_t length = axis + 1 == shape.rank && i % 2 ? room - room / 7 : awkward_length(room, &seed);
            shape.sizes[(axis + start) % shape.rank] = length;
            room /= length;
        }
        struct sample sample = sample_at_random((enum dtype)(i % DTYPE_COUNT), shape, &seed);
        check_sample(&sample, shape_columns(&shape), device, &seed);
    }
}

static void check_selections(enum device device, uint64_t seed)
{
    static const size_t picked[] = {7, 2, 3, 4, 2, 11};
    for (int i = 0; i < 8 * DTYPE_COUNT; i++) {
        size_t rows = awkward_length(700, &seed);
        struct shape shape = i % 2 ? (struct shape){2, {rows, 12}} : (struct shape){3, {rows, 3, 4}};
        struct sample sample = sample_at_random((enum dtype)(i % DTYPE_COUNT), shape, &seed);
        sample.options.columns = "7,2-4,2,11";
        sample.options.missing_values = i % 4 < 2 ? "NA,1" : nullptr;
        for (size_t row = 0; row < rows; row++) {
            long double all[12];
            memcpy(all, sample.values + row * 12, sizeof all);
            for (size_t j = 0; j < COUNT_OF(picked); j++)
                sample.values[row * COUNT_OF(picked) + j] =
                    sample.options.missing_values && all[picked[j]] == 1 ? NAN : all[picked[j]];
        }
        check_sample(&sample, COUNT_OF(picked), device, &seed);
    }
}

// Wider than the card's window, and longer than a kernel's counters.
static void check_large(enum device device, uint64_t seed)
{
    static const struct shape shapes[] = {
        {2, {3, 530001}}, {2, {530001, 2}}, {2, {70001, 33}}, {1, {3000017}}};
    static const enum dtype dtypes[] = {DTYPE_U8, DTYPE_F32, DTYPE_U16, DTYPE_F64};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct sample sample = sample_at_random(dtypes[(i + seed % 2) % COUNT_OF(dtypes)], shapes[i], &seed);
        for (enum scope scope = SCOPE_ALL; scope <= (shapes[i].rank == 1 ? SCOPE_COLUMN : SCOPE_ROW); scope++)
            check_scope(&sample, shape_columns(&shapes[i]), scope,
                        &(struct engine){.device = device, .threads = 3});
        sample_free(&sample);
    }
}

Test(reductions, small_shapes)
{
    check_shapes(DEVICE_CPU, 60 * DTYPE_COUNT, 600, 1);
}

Test(reductions, larger_shapes)
{
    check_shapes(DEVICE_CPU, 12 * DTYPE_COUNT, 40000, 2);
}

Test(reductions, selected_columns_and_missing_values)
{
    check_selections(DEVICE_CPU, 3);
}

Test(huge_reductions, many_slots_and_long_lines)
{
    check_large(DEVICE_CPU, 4);
    check_shapes(DEVICE_CPU, 8 * DTYPE_COUNT, 300000, 5);
}

Test(gpu_reductions, small_shapes)
{
    require_gpu();
    check_shapes(DEVICE_GPU, 20 * DTYPE_COUNT, 600, 6);
    check_selections(DEVICE_GPU, 7);
}

Test(gpu_reductions, small_enough_for_racecheck)
{
    require_gpu();
    check_shapes(DEVICE_GPU, 2 * DTYPE_COUNT, 9000, 10);
}

Test(gpu_reductions, larger_shapes)
{
    require_gpu();
    check_shapes(DEVICE_GPU, 12 * DTYPE_COUNT, 70000, 8);
}

Test(gpu_reductions, many_slots_and_long_lines)
{
    require_gpu();
    check_large(DEVICE_GPU, 9);
}
