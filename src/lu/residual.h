// Backward errors: of a solution, and of the factors themselves.
#pragma once

#include "lu/matrix.h"

// fraction · 2^exponent, since a norm may pass a double's range. The fraction is not finite if an entry is
// not.
struct norm {
    double fraction;
    int exponent;
};

// The 1-norm of each column of a plain matrix. False if an entry is not finite.
bool measure_columns(const struct matrix *matrix, struct norm *norms, unsigned threads);

// The power of two to scale x and b by, so that b - a·x neither overflows nor is lost to underflow. Mostly 0.
int residual_shift(struct norm a, struct norm x, struct norm b);

// |r| / (|a|·|x| + |b|)
double backward_error(struct norm r, struct norm a, struct norm x, struct norm b);

// What the survey of common/lu_order.h keeps of A.
struct matrix_summary {
    double scale;
    double norm; // of scale·A
    double *probes;
};

// |w·A - w[order]·L·U| / (|w|·|A|), in the norms that fit a row vector, where w is lu_probe().
bool check_factors(const struct matrix *factors, const int64_t *order, struct matrix_summary summary,
                   unsigned threads, double *residual, struct error *error);
