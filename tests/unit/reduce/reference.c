#include "reference.h"

#include <math.h>
#include <mpfr.h>

// Holds any sum of doubles, and leaves a quotient's tail far from a tie unless it is one.
#define PRECISION 2400

struct reference reference_reduce(const long double *values, size_t count, size_t step)
{
    struct reference found = {};
    MPFR_DECL_INIT(sum, PRECISION);
    MPFR_DECL_INIT(term, 128);
    mpfr_set_zero(sum, 1);
    for (size_t i = 0; i < count; i++) {
        long double value = values[i * step];
        if (isnan(value)) {
            found.missing++;
            continue;
        }
        if (!found.count || value < found.min) {
            found.min = value;
            found.min_at = i;
        }
        if (!found.count || value > found.max) {
            found.max = value;
            found.max_at = i;
        }
        found.count++;
        mpfr_set_ld(term, value, MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
        if (fabsl(value) < 0x1p64L)
            found.integer_sum += (__int128)value;
    }
    found.sum = mpfr_get_d(sum, MPFR_RNDN) + 0.0;
    mpfr_div_ui(sum, sum, found.count, MPFR_RNDN);
    found.mean = mpfr_get_d(sum, MPFR_RNDN) + 0.0;
    return found;
}
