// The factors against the plain loop, on every path that some card or size would take.
#include <stdio.h>
#include <stdlib.h>

#include "cases.h"
#include "cuda/device.h"

TestSuite(gpu_lu_factors, .init = require_gpu);

// Limits on top of the card's own.
struct path {
    const char *name;
    bool no_tensor_cores, no_clusters;
    int shared_kib, least_rows_per_block, block_width;
};

static const struct path PATHS[] = {
    {.name = "as planned"},
    {"FMA only", .no_tensor_cores = true},
    {"256 rows a thread block", .least_rows_per_block = 256},
    {"512 rows a thread block", .least_rows_per_block = 512},
    {"1024 rows a thread block", .least_rows_per_block = 1024},
    {"2048 rows a thread block", .least_rows_per_block = 2048},
    {"like an A100", .no_clusters = true, .shared_kib = 163},
    {"too tall for a cluster", .no_clusters = true, .least_rows_per_block = 1024},
    {"like Turing", .no_tensor_cores = true, .no_clusters = true, .shared_kib = 64},
    {"narrowest blocks", .block_width = 32},
    {"uneven blocks", .block_width = 160},
    {"two panels a block", .block_width = 256},
    {"wide blocks", .block_width = 512},
};

static void take_path(struct gpu_lu *lu, const struct path *path)
{
    struct gpu_lu_plan *plan = gpu_lu_plan_of(lu);
    plan->tensor_cores &= !path->no_tensor_cores;
    if (path->no_clusters)
        plan->cluster_blocks = 0;
    if (path->shared_kib)
        plan->shared_bytes = smaller(plan->shared_bytes, path->shared_kib * KIB);
    plan->least_rows_per_block = path->least_rows_per_block;
    plan->block_width = path->block_width;
}

// An n by n matrix with zeros after its first columns, which keeps the plain loop quick when n is large.
struct example {
    size_t n, columns;
    double *entries, *factors;
    int32_t *pivots;
};

static void check_path(const struct example *example, const struct path *path, const char *what)
{
    size_t n = example->n, columns = example->columns;
    struct gpu_lu *lu = put_on_card(example->entries, n, columns, 0);
    take_path(lu, path);
    struct error error;
    double *diagonal = doubles(n), *rows = doubles(columns * n);
    int32_t *pivots = calloc(n, sizeof *pivots);
    assert_ok(gpu_lu_factor(lu, (struct gpu_lu_progress){}, pivots, diagonal, &error));
    for (size_t k = 0; k < n; k++) {
        if (pivots[k] != (k < columns ? example->pivots[k] : (int32_t)k))
            cr_assert_fail("%s: pivot %zu is %d", what, k, pivots[k]);
        assert_same_bits(&diagonal[k], k < columns ? &example->factors[k * columns + k] : &(double){}, 1,
                         what);
    }
    // All of a full matrix; the top and the bottom of a tall one.
    for (size_t first = 0; first < n; first += larger(n - columns, columns)) {
        size_t count = smaller(columns, n - first);
        assert_ok(gpu_lu_get_rows(lu, first, count, rows, &error));
        for (size_t i = 0; i < count; i++)
            assert_same_bits(rows + i * n, example->factors + (first + i) * columns, columns, what);
    }
    free(pivots);
    free(rows);
    free(diagonal);
    gpu_lu_free(lu);
}

static void check(size_t n, size_t columns, enum matrix_kind kind, size_t paths)
{
    struct example example = {n, columns, make_matrix(kind, n, columns), make_matrix(kind, n, columns),
                              calloc(columns, sizeof(int32_t))};
    plain_factor(example.factors, n, columns, example.pivots);
    for (size_t at = 0; at < n * columns; at++)
        example.factors[at] += 0.0;
    for (const struct path *path = PATHS; path < PATHS + paths; path++) {
        char what[100];
        snprintf(what, sizeof what, "order %zu, kind %d, %s", n, kind, path->name);
        check_path(&example, path, what);
    }
    free(example.entries);
    free(example.factors);
    free(example.pivots);
}

Test(gpu_lu_factors, every_kind_of_matrix_on_every_path)
{
    for (int kind = 0; kind < MATRIX_KINDS; kind++)
        check(kind == MATRIX_SUBNORMAL ? 161 : 290, kind == MATRIX_SUBNORMAL ? 161 : 290, kind,
              COUNT_OF(PATHS));
}

Test(gpu_lu_factors, orders_around_every_boundary)
{
    static const size_t ORDERS[] = {1, 2, 3, 31, 32, 33, 64, 127, 128, 129, 256, 257, 513, 700};
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++)
        check(ORDERS[i], ORDERS[i], MATRIX_RANDOM, COUNT_OF(PATHS));
}

// compute-sanitizer's racecheck is thousands of times slower on the panel kernel.
Test(gpu_lu_factors, small_enough_for_racecheck)
{
    check(64, 64, MATRIX_TIES, COUNT_OF(PATHS));
}

Test(gpu_lu_factors, panels_across_many_thread_blocks)
{
    check(2100, 290, MATRIX_RANDOM, COUNT_OF(PATHS));
    check(4200, 70, MATRIX_TIES, COUNT_OF(PATHS));
    check(4200, 70, MATRIX_NEAR_TIES, COUNT_OF(PATHS));
}

Test(gpu_lu_factors, panels_that_outgrow_each_kernel)
{
    for (size_t n = 2049; n <= 32769; n = 2 * n - 1)
        check(n, 140, n % 3 ? MATRIX_RANDOM : MATRIX_TIES, 1);
}

Test(gpu_lu_factors, tensor_cores_equal_the_fma_kernel)
{
    enum { N = 4300 }; // large enough for every tiling of the update
    struct error error;
    bool agree;
    assert_ok(gpu_lu_check_tensor_cores(&agree, &error));
    cr_assert(agree || gpu_start(&error)->capability != 90);
    static const enum matrix_kind KINDS[] = {MATRIX_RANDOM, MATRIX_SUBNORMAL};
    for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++) {
        double *entries = make_matrix(KINDS[kind], N, N), *factors[2];
        for (int path = 0; path < 2; path++) {
            struct gpu_lu *lu = put_on_card(entries, N, N, 0);
            take_path(lu, &PATHS[path]);
            gpu_lu_plan_of(lu)->block_width = kind ? 0 : 1024;
            factor_on_card(lu, N);
            factors[path] = get_from_card(lu, N);
            gpu_lu_free(lu);
        }
        assert_same_bits(factors[0], factors[1], N * N, "factors");
        free(factors[0]);
        free(factors[1]);
        free(entries);
    }
}

Test(gpu_lu_factors, overflow_is_found_and_pivots_stay_in_range)
{
    enum { N = 290 };
    double *entries = make_matrix(MATRIX_RANDOM, N, N);
    for (size_t at = 0; at < N * N; at++)
        entries[at] = ldexp(entries[at], 1024);
    for (size_t path = 0; path < COUNT_OF(PATHS); path++) {
        struct gpu_lu *lu = put_on_card(entries, N, N, 0);
        take_path(lu, &PATHS[path]);
        factor_on_card(lu, N);
        struct error error;
        struct gpu_lu_survey survey;
        assert_ok(gpu_lu_survey(lu, &survey, &error));
        cr_assert_lt(survey.first_non_finite, N * N, "%s", PATHS[path].name);
        gpu_lu_free(lu);
    }
    free(entries);
}

static void note_progress(void *context, size_t columns)
{
    size_t *last = context;
    cr_assert_gt(columns, *last);
    *last = columns;
}

Test(gpu_lu_factors, progress_rises)
{
    enum { N = 2000 };
    static double column[N], diagonal[N];
    static int32_t pivots[N];
    struct gpu_lu *lu = put_on_card(column, N, 1, 0);
    struct error error;
    size_t last = 0;
    assert_ok(gpu_lu_factor(lu, (struct gpu_lu_progress){note_progress, &last}, pivots, diagonal, &error));
    cr_assert(last > 0 && last <= N);
    gpu_lu_free(lu);
}
