#include <stdlib.h>

#include "base/log.h"
#include "common/lu_order.h"
#include "lu/backend.h"
#include "lu/cpu_factor.h"
#include "lu/cpu_solve.h"
#include "lu/load.h"
#include "lu/team.h"

// Right-hand sides are put into strips a batch at a time, of about so much for each thread.
#define BATCH_BYTES MIB
#define LEAST_BATCH_COLUMNS (4 * STRIP)

struct cpu_lu {
    struct problem problem;
    size_t strips;
    unsigned scanners; // threads for one pass over the matrix
    struct matrix matrix;
    bool is_factored;
    struct matrix original, x, b; // only with right-hand sides; x and b hold a batch
    int32_t *pivots;
    double *vector; // scratch, as long as a strip
};

static void destroy(void *state)
{
    struct cpu_lu *lu = state;
    matrix_free(&lu->matrix);
    matrix_free(&lu->original);
    matrix_free(&lu->x);
    matrix_free(&lu->b);
    free(lu->pivots);
    free(lu->vector);
    free(lu);
}

static bool reserve(struct cpu_lu *lu, struct error *error)
{
    size_t n = lu->problem.n;
    size_t share = larger(BATCH_BYTES / sizeof(double) / (lu->strips * STRIP), LEAST_BATCH_COLUMNS);
    size_t batch = smaller(lu->problem.sides, round_up(share, STRIP) * lu->problem.threads);
    TRY(host_has_room(lu->problem, (batch ? 2 : 1) * n + 2 * batch, error));
    TRY(matrix_create_strips(&lu->matrix, n, n, error));
    TRY(lu->pivots = allocate(lu->strips * STRIP, sizeof *lu->pivots, error));
    TRY(lu->vector = allocate(lu->strips * STRIP, sizeof *lu->vector, error));
    return !batch ||
           (matrix_create_strips(&lu->original, n, n, error) &&
            matrix_create_strips(&lu->x, n, batch, error) && matrix_create_strips(&lu->b, n, batch, error));
}

static void *create(struct problem problem, struct error *error)
{
    struct cpu_lu *lu = allocate(1, sizeof *lu, error);
    if (!lu)
        return nullptr;
    lu->problem = problem;
    lu->strips = divide_up(problem.n, STRIP);
    lu->scanners = threads_worth((double)problem.n * (double)problem.n, problem.threads);
    if (reserve(lu, error))
        return lu;
    destroy(lu);
    return nullptr;
}

static bool load(void *state, struct array *array, const struct engine *engine, struct error *error)
{
    struct cpu_lu *lu = state;
    return load_matrix(array, &lu->matrix, engine, error);
}

// Leaves the strip's largest magnitude in the vector, or one that is not finite.
static void survey_strip(const void *context, size_t strip)
{
    const struct cpu_lu *lu = context;
    const struct lu_scan_kernels *kernels = lu_scan_kernels();
    const double *entries = matrix_at(&lu->matrix, 0, strip * STRIP);
    size_t n = lu->problem.n;
    size_t top = lu->is_factored ? strip * STRIP : n;
    double largest = kernels->largest(entries, top * STRIP);
    double below = kernels->largest(entries + top * STRIP, (n - top) * STRIP);
    for (size_t i = 0; top + i < n && i < STRIP && isfinite(largest); i++)
        largest = fmax(largest, kernels->largest(entries + (top + i) * STRIP + i, STRIP - i));
    lu->vector[strip] = isfinite(below) ? largest : below;
}

static bool survey(void *state, struct survey *survey, struct error *)
{
    struct cpu_lu *lu = state;
    team_share(lu->scanners, lu->strips, survey_strip, lu);
    double largest = lu_scan_kernels()->largest(lu->vector, lu->strips);
    *survey = isfinite(largest) || lu->is_factored
                  ? (struct survey){.largest = largest, .is_finite = isfinite(largest)}
                  : find_non_finite(&lu->matrix);
    return true;
}

struct summing {
    const struct cpu_lu *lu;
    double scale, *sums, *probes;
};

static void sum_strip(const void *context, size_t strip)
{
    const struct summing *summing = context;
    const struct cpu_lu *lu = summing->lu;
    size_t left = strip * STRIP;
    const double *entries = matrix_at(&lu->matrix, 0, left);
    double sums[STRIP];
    double probes[STRIP];
    lu_scan_kernels()->sum_columns(entries, lu->problem.n, summing->scale, lu->vector, sums, probes);
    size_t bytes = smaller(STRIP, lu->problem.n - left) * sizeof(double);
    memcpy(summing->sums + left, sums, bytes);
    memcpy(summing->probes + left, probes, bytes);
}

static bool sum_columns(void *state, double scale, double *sums, double *probes, struct error *)
{
    struct cpu_lu *lu = state;
    for (size_t row = 0; row < lu->problem.n; row++)
        lu->vector[row] = lu_probe(row);
    team_share(lu->scanners, lu->strips, sum_strip, &(struct summing){lu, scale, sums, probes});
    return true;
}

static bool factor(void *state, int32_t *pivots, double *diagonal, struct error *error)
{
    struct cpu_lu *lu = state;
    struct problem *problem = &lu->problem;
    if (problem->sides)
        matrix_copy(&lu->original, &lu->matrix, problem->threads);
    TRY(cpu_factor(&lu->matrix, choose_blocking(problem->n, problem->threads), lu->pivots, show_factoring,
                   problem, error));
    lu->is_factored = true;
    for (size_t i = 0; i < problem->n; i++) {
        pivots[i] = lu->pivots[i];
        diagonal[i] = *matrix_at(&lu->matrix, i, i);
    }
    return true;
}

static void solve_vector(const struct cpu_lu *lu, bool transposed, double scale, double *x)
{
    size_t n = lu->problem.n;
    struct triangle lower = {false, transposed, 1};
    struct triangle upper = {true, transposed, scale};
    memcpy(lu->vector, x, n * sizeof *x);
    memset(lu->vector + n, 0, (lu->strips * STRIP - n) * sizeof *x);
    cpu_substitute_vector(&lu->matrix, transposed ? upper : lower, lu->vector, lu->problem.threads);
    cpu_substitute_vector(&lu->matrix, transposed ? lower : upper, lu->vector, lu->problem.threads);
    memcpy(x, lu->vector, n * sizeof *x);
}

static bool solve(void *state, bool transposed, double scale, const struct matrix *sides, struct error *)
{
    struct cpu_lu *lu = state;
    unsigned threads = lu->problem.threads;
    if (sides->columns == 1) {
        solve_vector(lu, transposed, scale, sides->whole.data);
        return true;
    }
    for (size_t left = 0; left < sides->columns; left += lu->x.columns) {
        struct matrix batch = matrix_columns(sides, left, lu->x.columns);
        struct matrix x = matrix_columns(&lu->x, 0, batch.columns);
        matrix_copy(&x, &batch, threads);
        cpu_substitute(&lu->matrix, false, &x, threads);
        cpu_substitute(&lu->matrix, true, &x, threads);
        matrix_copy(&batch, &x, threads);
        log_progress("solving", left + batch.columns, sides->columns);
    }
    return true;
}

static bool subtract_product(void *state, const struct matrix *x, const struct matrix *sides, struct error *)
{
    struct cpu_lu *lu = state;
    unsigned threads = lu->problem.threads;
    for (size_t left = 0; left < sides->columns; left += lu->x.columns) {
        struct matrix batch = matrix_columns(sides, left, lu->x.columns);
        struct matrix unknowns = matrix_columns(x, left, batch.columns);
        struct matrix b = matrix_columns(&lu->b, 0, batch.columns);
        matrix_copy(&lu->x, &unknowns, threads);
        matrix_copy(&b, &batch, threads);
        cpu_subtract_product(&b, &lu->original, &lu->x, threads);
        matrix_copy(&batch, &b, threads);
        log_progress("checking the solution", left + batch.columns, sides->columns);
    }
    return true;
}

static const struct matrix *factors(void *state, struct error *)
{
    return &((const struct cpu_lu *)state)->matrix;
}

const struct backend cpu_backend = {create,           load,    survey, sum_columns, factor, solve,
                                    subtract_product, factors, destroy};
