// Ways to get row-major matrices on and off the card. The caller frees what they return.
#pragma once

#include "cuda/lu/plan.h"

#include "../lu/reference.h"
#include "../support/support.h"

double *doubles(size_t count);

// An n by n matrix whose first columns are `entries`, and whose others are zero.
struct gpu_lu *put_on_card(const double *entries, size_t n, size_t columns, size_t sides);
double *get_from_card(struct gpu_lu *lu, size_t n);
void factor_on_card(struct gpu_lu *lu, size_t n);

void assert_same_bits(const double *actual, const double *expected, size_t count, const char *what);
