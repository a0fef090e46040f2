#include "lu/analysis.h"

#include <float.h>
#include <stdlib.h>

#include "base/log.h"
#include "common/lu_order.h"
#include "lu/condition.h"
#include "lu/load.h"
#include "lu/team.h"

#define PERMUTED_BYTES MIB

static void log_stage(const struct lu *lu, const char *stage, double *began, double flops)
{
    double seconds = seconds_now() - *began;
    if (flops)
        log_detail(lu->array->file, "%s in %.3f ms, %.1f GFLOP/s", stage, seconds * 1e3,
                   flops / seconds * 1e-9);
    else
        log_detail(lu->array->file, "%s in %.3f ms", stage, seconds * 1e3);
    *began = seconds_now();
}

static bool summarise(struct lu *lu, double *largest, struct error *error)
{
    struct survey survey;
    TRY(lu->backend->survey(lu->state, &survey, error));
    if (!survey.is_finite)
        return refuse_non_finite(lu->array, survey, error);
    *largest = survey.largest;
    lu->summary.scale = lu_scale(survey.largest);
    TRY(lu->backend->sum_columns(lu->state, lu->summary.scale, lu->vector, lu->summary.probes, error));
    lu->summary.norm = lu_scan_kernels()->largest(lu->vector, lu->n);
    return true;
}

static bool factor(struct lu *lu, struct error *error)
{
    bool succeeded = lu->backend->factor(lu->state, lu->pivots, lu->vector, error);
    log_progress_end();
    return succeeded;
}

// Whether a pivot is zero, or so far under the largest entry that scaling makes it zero.
static bool has_vanishing_pivot(const double *diagonal, size_t n, double scale)
{
    for (size_t i = 0; i < n; i++)
        if (scale * diagonal[i] == 0)
            return true;
    return false;
}

static bool inspect_factors(struct lu *lu, double largest, struct error *error)
{
    struct survey survey;
    TRY(lu->backend->survey(lu->state, &survey, error));
    if (!survey.is_finite)
        return fail(error, "the factors overflow a double; scale the matrix down");
    lu->growth = survey.largest / largest;
    lu->determinant = find_determinant(lu->vector, lu->pivots, lu->n);
    for (size_t i = 0; i < lu->n; i++)
        lu->order[i] = (int64_t)i;
    for (size_t i = 0; i < lu->n; i++) {
        int64_t row = lu->order[lu->pivots[i]];
        lu->order[lu->pivots[i]] = lu->order[i];
        lu->order[i] = row;
    }
    lu->rcond = 0;
    return has_vanishing_pivot(lu->vector, lu->n, lu->summary.scale) ||
           estimate_rcond(lu->backend, lu->state, lu->n, lu->summary.scale, lu->summary.norm, &lu->rcond,
                          error);
}

static size_t rows_permuted_together(const struct lu *lu)
{
    return divide_up(PERMUTED_BYTES / sizeof(double), lu->x.columns);
}

static void permute_rows(const void *context, size_t index)
{
    const struct lu *lu = context;
    size_t rows = rows_permuted_together(lu);
    for (size_t row = index * rows; row < smaller((index + 1) * rows, lu->n); row++)
        memcpy(matrix_at(&lu->x, row, 0), matrix_at(&lu->sides.matrix, (size_t)lu->order[row], 0),
               lu->x.columns * sizeof(double));
}

// r = B - A·X, with each column scaled as residual_shift() says. `norms` has those of X, then B.
static bool find_residuals(struct lu *lu, struct norm a, const struct norm *norms, const struct matrix *r,
                           struct error *error)
{
    size_t count = lu->x.columns;
    struct matrix scaled_x = {};
    matrix_copy(r, &lu->sides.matrix, lu->engine->threads);
    for (size_t column = 0; column < count; column++) {
        int shift = residual_shift(a, norms[column], norms[count + column]);
        if (shift && !scaled_x.rows) {
            TRY(matrix_create_plain(&scaled_x, lu->n, count, error));
            matrix_copy(&scaled_x, &lu->x, lu->engine->threads);
        }
        for (size_t row = 0; shift && row < lu->n; row++) {
            *matrix_at(&scaled_x, row, column) = ldexp(*matrix_at(&lu->x, row, column), shift);
            *matrix_at(r, row, column) = ldexp(*matrix_at(r, row, column), shift);
        }
    }
    bool succeeded = lu->backend->subtract_product(lu->state, scaled_x.rows ? &scaled_x : &lu->x, r, error);
    matrix_free(&scaled_x);
    return succeeded;
}

// `r` is scratch of B's size, and `norms` holds three for each right-hand side.
static bool solve_with(struct lu *lu, const struct matrix *r, struct norm *norms, struct error *error)
{
    unsigned threads = lu->engine->threads;
    size_t count = lu->x.columns;
    team_share(threads, divide_up(lu->n, rows_permuted_together(lu)), permute_rows, lu);
    TRY(lu->backend->solve(lu->state, false, 1, &lu->x, error));
    if (!measure_columns(&lu->x, norms, threads))
        return fail(error, "the solution overflows a double (rcond is %.3g); scale the right-hand sides down",
                    lu->rcond);
    measure_columns(&lu->sides.matrix, norms + count, threads);
    struct norm a = {lu->summary.norm, -ilogb(lu->summary.scale)};
    TRY(find_residuals(lu, a, norms, r, error));
    measure_columns(r, norms + 2 * count, threads);

    lu->residual = 0;
    for (size_t i = 0; i < count; i++) {
        struct norm difference = norms[2 * count + i];
        difference.exponent -= residual_shift(a, norms[i], norms[count + i]);
        lu->residual = fmax(lu->residual, backward_error(difference, a, norms[i], norms[count + i]));
    }
    return true;
}

static bool solve(struct lu *lu, struct error *error)
{
    size_t count = lu->sides.matrix.columns;
    struct matrix r = {};
    struct norm *norms = allocate(3 * count, sizeof *norms, error);
    matrix_free(&lu->x);
    bool succeeded = norms && matrix_create_plain(&lu->x, lu->n, count, error) &&
                     matrix_create_plain(&r, lu->n, count, error) && solve_with(lu, &r, norms, error);
    log_progress_end();
    matrix_free(&r);
    free(norms);
    return succeeded;
}

static enum lu_status judge(const struct lu *lu)
{
    if (!lu->determinant.sign)
        return LU_SINGULAR;
    if (lu->residual > LARGEST_TRUSTED_RESIDUAL)
        return LU_INACCURATE;
    return lu->rcond < SMALLEST_TRUSTED_RCOND ? LU_ILL_CONDITIONED : LU_OK;
}

bool lu_analyse(struct lu *lu, struct error *error)
{
    double n = (double)lu->n;
    double began = seconds_now();
    double largest = 0;
    TRY(summarise(lu, &largest, error));
    log_stage(lu, "took the norm", &began, 0);
    TRY(factor(lu, error));
    log_stage(lu, "factored", &began, 2 * n * n * n / 3);
    TRY(inspect_factors(lu, largest, error));
    log_stage(lu, "estimated rcond", &began, 0);

    lu->residual = NAN;
    bool solves = lu->request.sides && lu->determinant.sign;
    if (solves) {
        TRY(solve(lu, error));
        log_stage(lu, "solved and checked", &began, 4 * n * n * (double)lu->x.columns);
    }
    bool is_suspect = lu->growth > LARGEST_UNCHECKED_GROWTH || (largest > 0 && largest < DBL_MIN);
    bool checks = !solves && (lu->request.checks || is_suspect);
    if (checks || lu->request.keeps_factors)
        TRY(lu->factors = lu->backend->factors(lu->state, error));
    if (checks) {
        TRY(check_factors(lu->factors, lu->order, lu->summary, lu->engine->threads, &lu->residual, error));
        log_stage(lu, "checked the factors", &began, 0);
    }
    lu->status = judge(lu);
    return true;
}
