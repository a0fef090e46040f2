// Substitution and the residual on the CPU. All the matrices are in strips.
#pragma once

#include "lu/matrix.h"

// `x` has room for the factors' padding, which holds zeros.
void cpu_substitute_vector(const struct matrix *factors, struct triangle triangle, double *x,
                           unsigned threads);
void cpu_substitute(const struct matrix *factors, bool upper, const struct matrix *x, unsigned threads);

// b -= a·x
void cpu_subtract_product(const struct matrix *b, const struct matrix *a, const struct matrix *x,
                          unsigned threads);
