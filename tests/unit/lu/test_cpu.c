// Holds the CPU's LU to the plain loops, bit for bit, on each instruction set.
#include <stdlib.h>

#include "../support/support.h"
#include "common/lu_order.h"
#include "lu/cpu_factor.h"
#include "lu/load.h"
#include "reference.h"

static bool can_use(enum isa isa)
{
    return isa <= ISA_AVX512 && isa_cap(isa);
}

static void assert_entries(const struct matrix *got, const double *want, const char *what)
{
    size_t count = got->rows * got->columns;
    double *entries = calloc(count, sizeof *entries);
    cr_assert(entries);
    matrix_read(got, 0, count, entries);
    size_t i = 0;
    while (i < count && double_bits(entries[i]) == double_bits(want[i] + 0.0))
        i++;
    if (i < count)
        cr_assert_fail("%s of %zu by %zu on %s: entry %zu is %a, not %a", what, got->rows, got->columns,
                       isa_name(isa_current()), i, entries[i], want[i]);
    free(entries);
}

static void check_factors(enum matrix_kind kind, size_t n, const struct blocking *blockings, size_t count)
{
    struct error error;
    double *a = make_matrix(kind, n, n);
    double *want = make_matrix(kind, n, n);
    int32_t *pivots = calloc(2 * n + STRIP, sizeof *pivots);
    cr_assert(pivots);
    plain_factor(want, n, n, pivots);
    struct matrix plain = matrix_view(a, n, n);
    for (enum isa isa = ISA_BASELINE; can_use(isa); isa++) {
        for (size_t i = 0; i < count; i++) {
            struct matrix matrix;
            assert_ok(matrix_create_strips(&matrix, n, n, &error));
            matrix_copy(&matrix, &plain, 1);
            assert_ok(cpu_factor(&matrix, blockings[i], pivots + n, nullptr, nullptr, &error));
            cr_assert_arr_eq(pivots + n, pivots, n * sizeof *pivots, "kind %d, n = %zu, blocking %zu", kind,
                             n, i);
            assert_entries(&matrix, want, "factors");
            matrix_free(&matrix);
        }
    }
    free(a), free(want), free(pivots);
}

Test(lu, factors_at_every_edge_of_a_strip)
{
    static const size_t sizes[] = {1, 2, 3, 7, 8, 9, 16, 17, 23, 24, 25, 47, 48, 49, 73};
    for (enum matrix_kind kind = 0; kind < MATRIX_KINDS; kind++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            check_factors(kind, sizes[i], &(struct blocking){1, 2}, 1);
}

Test(lu, factors_under_every_blocking)
{
    static const struct blocking blockings[] = {{1, 1}, {1, 3}, {2, 2}, {3, 4},
                                                {7, 1}, {7, 3}, {2, 8}, {4, 16}};
    for (enum matrix_kind kind = 0; kind < MATRIX_KINDS; kind++)
        check_factors(kind, kind == MATRIX_SUBNORMAL ? 101 : 222, blockings, COUNT_OF(blockings));
}

Test(huge_lu, factors_with_several_wide_panels)
{
    static const struct blocking blockings[] = {{2, 8}, {16, 8}, {3, 16}};
    check_factors(MATRIX_RANDOM, 1531, blockings, COUNT_OF(blockings));
}

static void *load_backend(double *a, struct problem problem)
{
    struct error error;
    struct matrix plain = matrix_view(a, problem.n, problem.n);
    struct array array;
    void *state = cpu_backend.create(problem, &error);
    assert_ok(state && open_matrix(&plain, "a", &array, &error));
    assert_ok(cpu_backend.load(state, &array, &(struct engine){.threads = problem.threads}, &error));
    array_close(&array);
    return state;
}

static void check_solve(void *state, const double *factors, size_t n, size_t sides, bool transposed,
                        double scale)
{
    struct error error;
    double *want = make_matrix(MATRIX_GRADED, n, sides);
    plain_solve(factors, n, transposed, scale, want, sides);
    for (enum isa isa = ISA_BASELINE; can_use(isa); isa++) {
        struct matrix x = matrix_view(make_matrix(MATRIX_GRADED, n, sides), n, sides);
        assert_ok(cpu_backend.solve(state, transposed, scale, &x, &error));
        assert_entries(&x, want, transposed ? "transposed solution" : "solution");
        free(x.whole.data);
    }
    free(want);
}

static void check_residual(void *state, const double *a, size_t n, size_t sides)
{
    struct error error;
    struct matrix x = matrix_view(make_matrix(MATRIX_RANDOM, n, sides), n, sides);
    double *want = make_matrix(MATRIX_TIES, n, sides);
    plain_subtract_product(a, n, x.whole.data, want, sides);
    for (enum isa isa = ISA_BASELINE; can_use(isa); isa++) {
        struct matrix b = matrix_view(make_matrix(MATRIX_TIES, n, sides), n, sides);
        assert_ok(cpu_backend.subtract_product(state, &x, &b, &error));
        assert_entries(&b, want, "residual");
        free(b.whole.data);
    }
    free(x.whole.data), free(want);
}

Test(lu, substitutions_and_residuals_keep_their_order)
{
    static const struct problem problems[] = {
        {1, 1, false, 1},    {23, 2, false, 1},   {25, 24, false, 2}, {73, 200, false, 1},
        {193, 25, false, 3}, {400, 50, false, 5}, {750, 1, false, 3}, {2, 6000, false, 1},
    };
    for (const struct problem *problem = problems; problem < problems + COUNT_OF(problems); problem++) {
        struct error error;
        size_t n = problem->n;
        double *a = make_matrix(MATRIX_RANDOM, n, n);
        double *factors = calloc(n * n, sizeof *factors);
        int32_t *pivots = calloc(n, sizeof *pivots);
        cr_assert(factors && pivots);
        void *state = load_backend(a, *problem);
        assert_ok(cpu_backend.factor(state, pivots, factors, &error));
        matrix_read(cpu_backend.factors(state, &error), 0, n * n, factors);
        check_solve(state, factors, n, problem->sides, false, 1);
        check_solve(state, factors, n, 1, false, 0x1p-300);
        check_solve(state, factors, n, 1, true, 0x1p7);
        check_residual(state, a, n, problem->sides);
        cpu_backend.destroy(state);
        free(a), free(factors), free(pivots);
    }
}

Test(lu, column_sums_keep_their_order)
{
    enum { N = 53 };
    struct error error;
    double *a = make_matrix(MATRIX_RANDOM, N, N);
    double want[2][N] = {};
    for (size_t i = 0; i < N * N; i++) {
        want[0][i % N] += fabs(4 * a[i]);
        want[1][i % N] = fma(lu_probe(i / N), 4 * a[i], want[1][i % N]);
    }
    void *state = load_backend(a, (struct problem){.n = N, .threads = 1});
    for (enum isa isa = ISA_BASELINE; can_use(isa); isa++) {
        double got[2][N];
        assert_ok(cpu_backend.sum_columns(state, 4, got[0], got[1], &error));
        cr_assert_arr_eq(got, want, sizeof want);
    }
    cpu_backend.destroy(state);
    free(a);
}

Test(lu, tiles_land_in_place_from_any_corner)
{
    enum { ROWS = 131, COLUMNS = 150 };
    static float stored[2][ROWS * COLUMNS];
    static double want[ROWS * COLUMNS];
    for (size_t i = 0; i < ROWS * COLUMNS; i++)
        want[i] = stored[0][i] = stored[1][i % COLUMNS * ROWS + i / COLUMNS] = (float)i;
    for (enum isa isa = ISA_BASELINE; can_use(isa); isa++) {
        for (int layout = 0; layout < 4; layout++) {
            struct error error;
            struct matrix matrix;
            assert_ok(
                (layout / 2 ? matrix_create_plain : matrix_create_strips)(&matrix, ROWS, COLUMNS, &error));
            bool transposed = layout % 2;
            size_t lines = transposed ? COLUMNS : ROWS;
            size_t width = transposed ? ROWS : COLUMNS;
            struct tile whole = {
                {transposed, 0, 0, lines, width}, DTYPE_F32, width, stored[transposed], nullptr, nullptr};
            for (size_t line = 0; line < lines; line += 37)
                for (size_t offset = 0; offset < width; offset += 125) {
                    struct tile part =
                        tile_crop(&whole, (struct region){transposed, line, offset, smaller(37, lines - line),
                                                          smaller(125, width - offset)});
                    matrix_put(&matrix, &part);
                }
            assert_entries(&matrix, want, "tiles");
            matrix_free(&matrix);
        }
    }
}
