// Substitution and residuals against the order of common/lu_order.h.
#include <stdlib.h>

#include "cases.h"

TestSuite(gpu_lu_solutions, .init = require_gpu);

struct question {
    size_t n, count;
    bool transposed;
    double scale;
};

static void check_solution(struct gpu_lu *lu, const double *factors, struct question question)
{
    double *actual = make_matrix(MATRIX_RANDOM, question.n, question.count);
    double *expected = make_matrix(MATRIX_RANDOM, question.n, question.count);
    struct error error;
    assert_ok(gpu_lu_solve(lu, question.transposed, question.scale, actual, question.count, &error));
    plain_solve(factors, question.n, question.transposed, question.scale, expected, question.count);
    assert_same_bits(actual, expected, question.n * question.count, "solution");
    free(expected);
    free(actual);
}

static void check_residual(struct gpu_lu *lu, const double *a, size_t n, size_t count)
{
    double *x = make_matrix(MATRIX_NEAR_TIES, n, count);
    double *actual = make_matrix(MATRIX_RANDOM, n, count), *expected = make_matrix(MATRIX_RANDOM, n, count);
    struct error error;
    assert_ok(gpu_lu_residual(lu, x, actual, count, &error));
    plain_subtract_product(a, n, x, expected, count);
    assert_same_bits(actual, expected, n * count, "residual");
    free(expected);
    free(actual);
    free(x);
}

static void check_order(size_t n, size_t most_sides, bool tensor_cores)
{
    double *entries = make_matrix(MATRIX_RANDOM, n, n);
    struct gpu_lu *lu = put_on_card(entries, n, n, most_sides);
    gpu_lu_plan_of(lu)->tensor_cores &= tensor_cores;
    factor_on_card(lu, n);
    double *factors = get_from_card(lu, n);
    static const size_t COUNTS[] = {1, 2, 8, 9, 32, 33, 100};
    for (size_t i = 0; i < COUNT_OF(COUNTS) && COUNTS[i] <= most_sides; i++) {
        check_solution(lu, factors, (struct question){n, COUNTS[i], false, 1});
        check_residual(lu, entries, n, COUNTS[i]);
    }
    static const double SCALES[] = {1, 0x1p-3, 0x1p600};
    for (size_t i = 0; i < 2 * COUNT_OF(SCALES); i++)
        check_solution(lu, factors, (struct question){n, 1, i % 2, SCALES[i / 2]});
    gpu_lu_free(lu);
    free(factors);
    free(entries);
}

Test(gpu_lu_solutions, orders_and_counts_around_every_boundary)
{
    static const size_t ORDERS[] = {1, 2, 32, 33, 63, 64, 65, 200};
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++)
        check_order(ORDERS[i], 100, true);
}

Test(gpu_lu_solutions, small_enough_for_racecheck)
{
    check_order(65, 9, true);
}

Test(gpu_lu_solutions, many_bands_and_slabs)
{
    check_order(1100, 33, true);
    check_order(513, 9, false);
}

// The kernel marks unknowns still to come with this NaN.
Test(gpu_lu_solutions, no_value_makes_a_band_wait_for_ever)
{
    enum { N = 200 };
    double *entries = make_matrix(MATRIX_RANDOM, N, N), sides[N];
    struct gpu_lu *lu = put_on_card(entries, N, N, 0);
    factor_on_card(lu, N);
    memset(sides, 0xff, sizeof sides);
    struct error error;
    assert_ok(gpu_lu_solve(lu, false, 1, sides, 1, &error));
    cr_assert(isnan(sides[0]) && isnan(sides[N - 1]));
    gpu_lu_free(lu);
    free(entries);
}
