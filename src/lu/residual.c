#include "lu/residual.h"

#include <stdlib.h>

#include "common/lu_order.h"
#include "lu/team.h"

#define MEASURED_TOGETHER 64
// No sum of entries that are scaled down by so many bits can overflow.
#define HEADROOM 64

struct measuring {
    const struct matrix *matrix;
    struct norm *norms;
};

static void measure_some(const void *context, size_t index)
{
    const struct measuring *measuring = context;
    const struct matrix *matrix = measuring->matrix;
    size_t left = index * MEASURED_TOGETHER;
    size_t count = smaller(MEASURED_TOGETHER, matrix->columns - left);
    double sums[MEASURED_TOGETHER] = {};
    for (size_t row = 0; row < matrix->rows; row++) {
        const double *entries = matrix_at(matrix, row, left);
        for (size_t i = 0; i < count; i++)
            sums[i] += fabs(entries[i]);
    }
    for (size_t i = 0; i < count; i++) {
        struct norm *norm = &measuring->norms[left + i];
        int shift = isinf(sums[i]) ? HEADROOM : 0;
        double sum = shift ? 0 : sums[i];
        for (size_t row = 0; shift && row < matrix->rows; row++)
            sum += ldexp(fabs(*matrix_at(matrix, row, left + i)), -shift);
        norm->fraction = frexp(sum, &norm->exponent);
        norm->exponent += shift;
    }
}

bool measure_columns(const struct matrix *matrix, struct norm *norms, unsigned threads)
{
    team_share(threads_worth((double)matrix->rows * (double)matrix->columns, threads),
               divide_up(matrix->columns, MEASURED_TOGETHER), measure_some,
               &(struct measuring){matrix, norms});
    for (size_t i = 0; i < matrix->columns; i++)
        TRY(isfinite(norms[i].fraction));
    return true;
}

int residual_shift(struct norm a, struct norm x, struct norm b)
{
    enum { SAFE = 800 };
    int size = x.fraction != 0 && a.exponent + x.exponent > b.exponent ? a.exponent + x.exponent : b.exponent;
    return size > SAFE ? SAFE - size : size < -SAFE ? -SAFE - size : 0;
}

double backward_error(struct norm r, struct norm a, struct norm x, struct norm b)
{
    if (r.fraction == 0 || !isfinite(r.fraction))
        return r.fraction == 0 ? 0 : INFINITY;
    double product = ldexp(a.fraction * x.fraction, a.exponent + x.exponent - r.exponent);
    return r.fraction / (product + ldexp(b.fraction, b.exponent - r.exponent));
}

// sums += weights·triangle, for a row vector of weights.
struct product {
    const struct matrix *factors;
    struct triangle triangle;
    const double *weights;
    double *sums;
};

static void multiply_strip(const void *context, size_t strip)
{
    const struct product *product = context;
    const struct lu_scan_kernels *kernels = lu_scan_kernels();
    size_t n = product->factors->rows;
    size_t left = strip * STRIP;
    size_t right = smaller(left + STRIP, n);
    bool upper = product->triangle.upper;
    for (size_t row = upper ? 0 : left; row < (upper ? right : n); row++) {
        size_t first = upper ? larger(left, row) : left;
        size_t end = upper ? right : smaller(right, row);
        kernels->add_multiple(product->sums + first, product->weights[row], product->triangle.scale,
                              matrix_at(product->factors, row, first), end - first);
    }
}

static void multiply(struct product product, unsigned threads)
{
    size_t n = product.factors->rows;
    team_share(threads_worth((double)n * (double)n, threads), divide_up(n, STRIP), multiply_strip, &product);
}

bool check_factors(const struct matrix *factors, const int64_t *order, struct matrix_summary summary,
                   unsigned threads, double *residual, struct error *error)
{
    size_t n = factors->rows;
    double *weights = allocate(3 * n, sizeof *weights, error);
    TRY(weights);
    double *through_l = weights + n;
    double *differences = through_l + n;
    for (size_t i = 0; i < n; i++) {
        weights[i] = through_l[i] = lu_probe((uint64_t)order[i]);
        differences[i] = -summary.probes[i];
    }
    multiply((struct product){factors, {.upper = false, .scale = 1}, weights, through_l}, threads);
    multiply((struct product){factors, {.upper = true, .scale = summary.scale}, through_l, differences},
             threads);
    double difference = lu_scan_kernels()->largest(differences, n);
    double bound = lu_scan_kernels()->largest(weights, n) * summary.norm;
    *residual = difference == 0 ? 0 : isfinite(difference) ? difference / bound : INFINITY;
    free(weights);
    return true;
}
