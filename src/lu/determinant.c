#include "lu/determinant.h"

#include <math.h>

// The natural logarithm of fraction · 2^exponent, for a fraction in [0.5, 1). The C library's log differs in
// its last bit from one processor to another.
static double portable_log(double fraction, int64_t exponent)
{
    enum { LAST_POWER = 25 };
    static const double LN2_REST = 0x1.abc9e3b39803fp-56; // ln 2 - M_LN2
    if (fraction < M_SQRT1_2) {
        fraction *= 2;
        exponent--;
    }
    // With f = fraction - 1 and s = f / (2 + f), the logarithm is 2·atanh(s), and 2s = f - s·f.
    double f = fraction - 1;
    double s = f / (2 + f);
    double series = 0;
    for (int power = LAST_POWER; power > 1; power -= 2)
        series = (series + 2.0 / power) * (s * s);
    return fma((double)exponent, M_LN2, f + fma(s, series - f, (double)exponent * LN2_REST));
}

struct determinant find_determinant(const double *diagonal, const int32_t *pivots, size_t n)
{
    struct determinant result = {.log_magnitude = -INFINITY, .is_in_range = true};
    for (size_t i = 0; i < n; i++)
        result.swaps += (size_t)pivots[i] != i;
    double fraction = result.swaps % 2 ? -0.5 : 0.5;
    int64_t exponent = 1;
    for (size_t i = 0; i < n; i++) {
        if (diagonal[i] == 0) {
            result.zero_pivot = i;
            return result;
        }
        int own;
        int carried;
        fraction = frexp(fraction * frexp(diagonal[i], &own), &carried);
        exponent += own + carried;
    }
    result.sign = fraction < 0 ? -1 : 1;
    result.log_magnitude = portable_log(fabs(fraction), exponent);
    result.value = scalbln(fraction, exponent);
    result.is_in_range = result.value != 0 && isfinite(result.value);
    return result;
}
