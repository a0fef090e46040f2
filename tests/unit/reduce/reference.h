// The right answers, slowly: MPFR for sums, and one comparison at a time for extremes. It shares no code with
// the kernels. Values are long doubles, which hold every element of every type.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct reference {
    uint64_t count, missing;
    double sum, mean;
    __int128 integer_sum;
    long double min, max;
    size_t min_at, max_at;
};

// Of values[0], values[step], …
struct reference reference_reduce(const long double *values, size_t count, size_t step);
