// The determinant, from the factors.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct determinant {
    int sign;
    double log_magnitude;
    bool is_in_range; // of a double
    double value;
    size_t swaps;
    size_t zero_pivot; // the first, if the sign is 0
};

struct determinant find_determinant(const double *diagonal, const int32_t *pivots, size_t n);
