// The part of sum_float.h for floats of up to 32 bits: a plain sum in doubles is exact if their range is
// narrow.
#pragma once

#define FRACTION_BITS __builtin_ctz(INFINITY_BITS)

// A float16's bits, moved to a float's places, spell its value over 2^112. That is cheaper than converting
// it.
#define SCALE (DTYPE == DTYPE_F16 ? 0x1p112 : 1)

PORTABLE double scaled_value(element x)
{
    return DTYPE == DTYPE_F16 ? float_from_bits((uint32_t)x << 13 & 0x8fffffff) : element_value(x);
}

// The magnitudes that a plain sum in doubles has met.
struct range {
    signed_bits largest;
    unsigned_bits smallest_less_one; // so that zero wraps around, and does not count
};

// Negative unless 2^count_bits values in this range always add up exactly in a double.
PORTABLE int32_t spare_binades(struct range range, int count_bits)
{
    int32_t below_infinity = INFINITY_BITS - 1 - range.largest;
    static_assert(40 + RUN_BITS <= 53,
                  "finite float16 values span 40 bits, and a run of them must fit a double");
    if (DTYPE == DTYPE_F16)
        return below_infinity;
    int binades = (range.largest >> FRACTION_BITS) - (range.smallest_less_one >> FRACTION_BITS);
    return (52 - FRACTION_BITS - count_bits - binades) | below_infinity;
}

PORTABLE void widen_range(signed_bits *largest, unsigned_bits *smallest_less_one, element x)
{
    signed_bits magnitude = element_magnitude(x);
    unsigned_bits less_one = (unsigned_bits)(magnitude - 1);
    signed_bits top = *largest;
    unsigned_bits bottom = *smallest_less_one;
    *largest = magnitude > top ? magnitude : top;
    *smallest_less_one = less_one < bottom ? less_one : bottom;
}

struct run {
    const element *x;
    double sum[LANES];
    signed_bits largest[LANES];
    unsigned_bits smallest_less_one[LANES], missing[LANES];
};

PORTABLE void add_to_lane(void *lanes, size_t lane, size_t i)
{
    struct run *run = lanes;
    element value = without_nan(run->x[i]);
    run->missing[lane] -= (unsigned_bits)element_nan_mask(run->x[i]);
    widen_range(&run->largest[lane], &run->smallest_less_one[lane], value);
    run->sum[lane] += scaled_value(value);
}

static bool along_run(const element *x, size_t count, uintptr_t ahead, struct sum_page *page, size_t slot)
{
    struct run run = {.x = x};
    memset(run.smallest_less_one, 0xff, sizeof run.smallest_less_one);
    scan_run(count, ahead, add_to_lane, &run);
    signed_bits largest = 0;
    unsigned_bits smallest_less_one = (unsigned_bits)-1;
    unsigned_bits missing = 0;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < LANES; lane++) {
        largest = run.largest[lane] > largest ? run.largest[lane] : largest;
        smallest_less_one =
            run.smallest_less_one[lane] < smallest_less_one ? run.smallest_less_one[lane] : smallest_less_one;
        missing += run.missing[lane];
    }
    for (size_t half = LANES / 2; half; half /= 2)
        for (size_t lane = 0; lane < half; lane++)
            run.sum[lane] += run.sum[lane + half];
    if (spare_binades((struct range){largest, smallest_less_one}, RUN_BITS) >= 0) {
        page->missing[slot] += missing;
        return sum_add(page, slot, run.sum[0] * SCALE);
    }
    double values[RUN];
    for (size_t i = 0; i < count; i++)
        values[i] = element_value(x[i]);
    return sum_kernels(DTYPE_F64)->along(values, count, (uintptr_t)values, page, slot);
}

PORTABLE bool add_group(const element *x, size_t stride, size_t lines, double *high, double *low,
                        uint64_t *missing)
{
    struct range range = {0, (unsigned_bits)-1};
    unsigned_bits nans = 0;
    double sum = 0;
#pragma GCC unroll 8
    for (size_t line = 0; line < lines; line++) {
        element value = without_nan(x[line * stride]);
        nans -= (unsigned_bits)element_nan_mask(x[line * stride]);
        widen_range(&range.largest, &range.smallest_less_one, value);
        sum = line ? sum + scaled_value(value) : scaled_value(value);
    }
    *missing += nans;
    // An unproven sum becomes a NaN, which add_exactly() refuses. A condition would cost masks of two widths.
    int32_t unproven = spare_binades(range, __builtin_ctz(GROUP)) >> 31;
    return add_exactly(high, low, sum * SCALE + float_from_bits((uint32_t)unproven));
}
