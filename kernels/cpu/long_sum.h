// The long integer that exact sums spill into, and the one rounding at the end.
#pragma once

#include "base/integers.h"
#include "common/exact_sum.h"

// With room for the carries of 2^64 additions.
#define LONG_SUM_DIGITS (SPILL_DIGITS + 4)

// Holds only the digits that have been reached. nullptr is zero; free() releases it.
struct long_sum {
    int first, count;
    int additions; // since the last carry
    bool has_plus_infinity, has_minus_infinity;
    int64_t digits[];
};

// These return false if memory runs out. `value` is not NaN.
bool long_sum_add(struct long_sum **sum, double value);
bool long_sum_add_digits(struct long_sum **sum, int first, int count, const int64_t *digits);
bool long_sum_merge(struct long_sum **into, const struct long_sum *from);

struct exact_sum {
    double high, low;
    const struct long_sum *spill;
};

// The nearest double to sum / divisor, with ties to even; never -0.0.
double exact_sum_divide(struct exact_sum sum, uint64_t divisor);

// For a sum of integers.
int128 exact_sum_integer(struct exact_sum sum);

// The digits from `*first`, each within 32 bits and a sign; returns how many. Leaves infinities out.
int exact_sum_digits(struct exact_sum sum, int *first, int64_t digits[LONG_SUM_DIGITS]);
