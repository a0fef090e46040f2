// The inverse's norm is the largest |inverse·x| / |x|, and each x that is tried gives a lower bound. The row
// swaps only reorder the inverse's columns, so they are left out.
#include "lu/condition.h"

#include <stdlib.h>

#define MOST_COLUMNS_TRIED 4

struct estimator {
    const struct backend *backend;
    void *state;
    size_t n;
    double scale;
    double *x, *signs;
    double bound; // infinite after an overflow
};

static double sum_magnitudes(const double *x, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += fabs(x[i]);
    return isfinite(sum) ? sum : INFINITY;
}

static bool solve(const struct estimator *estimator, bool transposed, struct error *error)
{
    struct matrix x = matrix_view(estimator->x, estimator->n, 1);
    return estimator->backend->solve(estimator->state, transposed, estimator->scale, &x, error);
}

static bool try_vector(struct estimator *estimator, struct error *error)
{
    double size = sum_magnitudes(estimator->x, estimator->n);
    TRY(solve(estimator, false, error));
    estimator->bound = fmax(estimator->bound, sum_magnitudes(estimator->x, estimator->n) / size);
    return true;
}

// Replaces x by its signs. False if they are the same as last time.
static bool take_signs(struct estimator *estimator)
{
    bool are_new = false;
    for (size_t i = 0; i < estimator->n; i++) {
        double sign = estimator->x[i] < 0 ? -1 : 1;
        are_new |= sign != estimator->signs[i];
        estimator->x[i] = estimator->signs[i] = sign;
    }
    return are_new;
}

static size_t find_largest(const double *x, size_t n)
{
    size_t largest = 0;
    for (size_t i = 1; i < n; i++)
        if (fabs(x[i]) > fabs(x[largest]))
            largest = i;
    return largest;
}

// Follows the gradient from column to column of the inverse, while that helps.
static bool climb(struct estimator *estimator, struct error *error)
{
    double *x = estimator->x;
    size_t n = estimator->n;
    size_t column = 0;
    for (int tried = 0; tried < MOST_COLUMNS_TRIED && isfinite(estimator->bound) && take_signs(estimator);
         tried++) {
        TRY(solve(estimator, true, error));
        if (!isfinite(sum_magnitudes(x, n))) {
            estimator->bound = INFINITY;
            break;
        }
        size_t steepest = find_largest(x, n);
        if (tried && x[column] == fabs(x[steepest]))
            break;
        column = steepest;
        memset(x, 0, n * sizeof *x);
        x[column] = 1;
        double before = estimator->bound;
        TRY(try_vector(estimator, error));
        if (estimator->bound == before)
            break;
    }
    return true;
}

static bool estimate(struct estimator *estimator, struct error *error)
{
    size_t n = estimator->n;
    for (size_t i = 0; i < n; i++)
        estimator->x[i] = 1;
    TRY(try_vector(estimator, error) && climb(estimator, error));
    // Matrices that hide their largest column from the climb seldom hide it from this.
    for (size_t i = 0; i < n; i++)
        estimator->x[i] = (i % 2 ? -1 : 1) * (1 + (double)i / (double)larger(n - 1, 1));
    return try_vector(estimator, error);
}

bool estimate_rcond(const struct backend *backend, void *state, size_t n, double scale, double norm,
                    double *rcond, struct error *error)
{
    double *vectors = allocate(2 * n, sizeof *vectors, error);
    TRY(vectors);
    struct estimator estimator = {backend, state, n, scale, vectors, vectors + n, 0};
    bool succeeded = estimate(&estimator, error);
    free(vectors);
    *rcond = fmin(1 / estimator.bound / norm, 1);
    return succeeded;
}
