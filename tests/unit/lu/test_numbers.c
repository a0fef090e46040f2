// The determinant, the scale and the backward error, at the ends of a double's range.
#include "../support/support.h"
#include "common/lu_order.h"
#include "lu/determinant.h"
#include "lu/residual.h"

static const int32_t no_swaps[] = {0, 1, 2, 3};

Test(lu, logarithm_is_within_a_unit_in_the_last_place)
{
    uint64_t seed = 1;
    double worst = 0;
    for (int i = 0; i < 100000; i++) {
        double value = i % 2 ? double_from_bits(1 + random_below(&seed, double_bits(INFINITY) - 1))
                             : 0.5 + 2 * random_unit(&seed);
        double got = find_determinant(&value, no_swaps, 1).log_magnitude;
        worst = fmax(worst, (double)fabsl(got - logl(value)) / ldexp(0x1p-52, ilogb(got)));
    }
    cr_assert_leq(worst, 1, "%g units", worst);
    cr_assert_eq(double_bits(find_determinant((double[]){-4, 0.25}, no_swaps, 2).log_magnitude), 0);
}

Test(lu, determinant_may_leave_the_range_on_the_way)
{
    struct determinant got =
        find_determinant((double[]){0x1p1000, -0x3p1000, 0x1p-1074, 0x1p-926}, (int32_t[]){2, 3, 2, 3}, 4);
    cr_assert(got.is_in_range && got.value == -3 && got.sign == -1 && got.swaps == 2);
    cr_assert_not(find_determinant((double[]){0x1p1000, 0x1p24}, no_swaps, 2).is_in_range);
    cr_assert_not(find_determinant((double[]){0x1p-1000, 0x1p-76}, no_swaps, 2).is_in_range);
    got = find_determinant((double[]){1, -0.0, 0}, no_swaps, 3);
    cr_assert(got.sign == 0 && got.zero_pivot == 1 && double_bits(got.value) == 0 &&
              got.log_magnitude == -INFINITY);
}

Test(lu, scale_brings_the_largest_entry_near_one)
{
    for (int exponent = -1023; exponent <= 1023; exponent++)
        cr_assert_eq(lu_scale(ldexp(1.5, exponent)) * ldexp(1.5, exponent), 1.5);
    cr_assert_eq(lu_scale(0x1p-1074), 0x1p1023);
}

Test(lu, backward_error_takes_norms_past_the_range)
{
    double entries[] = {0x1p1023, 0x1p1000, 0x1p1023, 0, 0x1p1023, 0, -0x1p1023, 0};
    struct matrix matrix = matrix_view(entries, 4, 2);
    struct norm norms[2];
    cr_assert(measure_columns(&matrix, norms, 1));
    cr_assert_eq(backward_error(norms[1], (struct norm){1, 0}, norms[0], norms[0]), 0x1p-26);
    entries[5] = NAN;
    cr_assert_not(measure_columns(&matrix, norms, 1));
}
