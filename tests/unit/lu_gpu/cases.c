#include "cases.h"

#include <stdlib.h>

double *doubles(size_t count)
{
    double *values = calloc(count, sizeof *values);
    cr_assert_not_null(values);
    return values;
}

struct gpu_lu *put_on_card(const double *entries, size_t n, size_t columns, size_t sides)
{
    struct error error;
    struct gpu_lu *lu = gpu_lu_create(n, sides, &error);
    if (!lu && strstr(error.message, "no room"))
        cr_skip_test("the card has no room for order %zu", n);
    assert_ok(lu);
    struct tile tile = {{false, 0, 0, n, columns}, DTYPE_F64, columns, entries, nullptr, nullptr};
    assert_ok(gpu_lu_put_host_tile(lu, &tile, &error));
    return lu;
}

double *get_from_card(struct gpu_lu *lu, size_t n)
{
    struct error error;
    double *entries = doubles(n * n);
    assert_ok(gpu_lu_get_rows(lu, 0, n, entries, &error));
    return entries;
}

void factor_on_card(struct gpu_lu *lu, size_t n)
{
    struct error error;
    double *diagonal = doubles(n);
    int32_t *pivots = calloc(n, sizeof *pivots);
    assert_ok(gpu_lu_factor(lu, (struct gpu_lu_progress){}, pivots, diagonal, &error));
    for (size_t k = 0; k < n; k++)
        if (pivots[k] < (int32_t)k || pivots[k] >= (int32_t)n)
            cr_assert_fail("pivot %zu is %d", k, pivots[k]);
    free(pivots);
    free(diagonal);
}

void assert_same_bits(const double *actual, const double *expected, size_t count, const char *what)
{
    for (size_t at = 0; at < count; at++)
        if (double_bits(actual[at]) != double_bits(expected[at]))
            cr_assert_fail("%s: entry %zu of %zu is %a, not %a", what, at, count, actual[at], expected[at]);
}
