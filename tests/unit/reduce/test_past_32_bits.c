// More than 2^32 elements, from a stream, so that they need no memory.
#include "../support/support.h"
#include "common/extremes.h"
#include "cpu/sum.h"
#include "input/dense.h"
#include "input/input.h"
#include "reduce/reduction.h"

#define COUNT (((uint64_t)1 << 32) + 12345)

// Every byte is 200, but that the last is 255.
static bool produce(void *state, void *into, size_t capacity, size_t *got, struct error *)
{
    uint64_t *left = state;
    *got = smaller(capacity, *left);
    *left -= *got;
    memset(into, 200, *got);
    if (*got && !*left)
        ((uint8_t *)into)[*got - 1] = 255;
    return true;
}

static const void *reduce(struct reduction *reduction, const struct statistic *statistic, enum device device)
{
    static const struct producer producer = {.read = produce};
    uint64_t left = COUNT;
    struct error error;
    struct array array = {.file = "stream", .format = "raw", .options = &(struct read_options){}};
    assert_ok(array.source = source_from_producer(&producer, &left, UNKNOWN_SIZE, &error));
    assert_ok(
        dense_open(&array, &(struct dense_layout){.shape = {1, {UNKNOWN_SIZE}}, .dtype = DTYPE_U8}, &error));
    assert_ok(input_apply_options(&array, &error));
    reduction_init(reduction, statistic, SCOPE_ALL);
    assert_ok(
        reduction_run(reduction, &array, nullptr, &(struct engine){.device = device, .threads = 2}, &error));
    cr_assert_eq(array.schema.shape.sizes[0], COUNT);
    array_close(&array);
    return slots_page(&reduction->slots, 0);
}

static void check(enum device device)
{
    struct reduction reduction;
    const struct extremes *extremes = reduce(&reduction, &extremes_statistic, device);
    cr_assert(extremes->min == 200 && extremes->min_index == 0);
    cr_assert(extremes->max == 255 && extremes->max_index == COUNT - 1);
    reduction_free(&reduction);
    cr_assert(exact_sum_integer(sum_in_page(reduce(&reduction, &sum_statistic, device), 0)) ==
              COUNT * 200 + 55);
    reduction_free(&reduction);
}

Test(huge_reductions, past_32_bits)
{
    check(DEVICE_CPU);
}

Test(gpu_reductions, past_32_bits)
{
    require_gpu();
    check(DEVICE_GPU);
}

// Each addition nearly fills a digit, so this many would overflow it without the carries.
Test(huge_reductions, long_sums_carry)
{
    uint64_t count = ((uint64_t)1 << 31) + 1024;
    double value = -0x1.fffffffffffffp2;
    struct long_sum *sum = nullptr;
    bool added = true;
    for (uint64_t i = 0; i < count; i++)
        added &= long_sum_add(&sum, value);
    cr_assert(added);
    cr_assert_eq(exact_sum_divide((struct exact_sum){0, 0, sum}, count), value);
    free(sum);
}
