// The part of sum_float.h for doubles.
#pragma once

// Takes the leading 51 bits off each value, as a multiple of one power of two. Adding `shifter` rounds there,
// and leaves the multiple in the sum's low bits, so the multiples add up as integers.
#define LEVEL_BITS 51
#define LEVELS_BEFORE_SPILL 8
#define LARGEST_PEELED ((int64_t)(1023 + 1000) << 52)

static double shifter_for(int exponent)
{
    return double_from_bits((uint64_t)(exponent + 2 > 1 ? exponent + 2 : 1) << 52 | (uint64_t)1 << 51);
}

static bool add_multiples(uint64_t shifted_sum, double shifter, size_t count, struct sum_page *page,
                          size_t slot)
{
    int64_t multiple = (int64_t)(shifted_sum - count * double_bits(shifter));
    double unit = double_from_bits(double_bits(shifter) + 1) - shifter;
    return sum_add(page, slot, (double)(multiple >> 32) * 0x1p32 * unit) &&
           sum_add(page, slot, (double)(uint32_t)multiple * unit);
}

struct peeling {
    const element *x;
    double upper, lower;
    uint64_t upper_sum[LANES], lower_sum[LANES];
    int64_t largest[LANES];
    element *rest;
};

PORTABLE void peel_element(void *lanes, size_t lane, size_t i)
{
    struct peeling *peeling = lanes;
    double value = element_value(without_nan(peeling->x[i]));
    double shifted = value + peeling->upper;
    peeling->upper_sum[lane] += double_bits(shifted);
    value -= shifted - peeling->upper;
    shifted = value + peeling->lower;
    peeling->lower_sum[lane] += double_bits(shifted);
    element rest = (element)double_bits(value - (shifted - peeling->lower));

    int64_t largest = peeling->largest[lane];
    peeling->largest[lane] = element_magnitude(rest) > largest ? element_magnitude(rest) : largest;
    peeling->rest[i] = rest;
}

// Peels two levels off `x` into the sum, and leaves what remains in `rest`.
static bool peel(const element *x, element *rest, size_t count, uintptr_t ahead, int64_t *largest,
                 struct sum_page *page, size_t slot)
{
    int exponent = (int)(*largest >> 52);
    struct peeling peeling = {
        .x = x, .rest = rest, .upper = shifter_for(exponent), .lower = shifter_for(exponent - LEVEL_BITS)};
    scan_run(count, ahead, peel_element, &peeling);
    uint64_t upper_sum = 0;
    uint64_t lower_sum = 0;
    *largest = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        upper_sum += peeling.upper_sum[lane];
        lower_sum += peeling.lower_sum[lane];
        *largest = peeling.largest[lane] > *largest ? peeling.largest[lane] : *largest;
    }
    return add_multiples(upper_sum, peeling.upper, count, page, slot) &&
           add_multiples(lower_sum, peeling.lower, count, page, slot);
}

static bool along_run(const element *x, size_t count, uintptr_t ahead, struct sum_page *page, size_t slot)
{
    int64_t largest = 0;
    uint64_t missing = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t magnitude = element_magnitude(without_nan(x[i]));
        largest = magnitude > largest ? magnitude : largest;
        missing -= (uint64_t)element_nan_mask(x[i]);
    }
    page->missing[slot] += missing;
    element rest[2][RUN];
    for (int round = 0; largest; x = rest[round++ % 2]) {
        if (largest > LARGEST_PEELED || 2 * round == LEVELS_BEFORE_SPILL)
            return spill(x, 1, count, &page->spills[slot]);
        if (!peel(x, rest[round % 2], count, ahead, &largest, page, slot))
            return false;
    }
    return true;
}

PORTABLE bool add_group(const element *x, size_t stride, size_t lines, double *high, double *low,
                        uint64_t *missing)
{
    double new_high = *high;
    double new_low = *low;
    uint64_t lost_bits = 0;
#pragma GCC unroll 8
    for (size_t line = 0; line < lines; line++) {
        double carried;
        double lost;
        new_high = two_sum(new_high, element_value(without_nan(x[line * stride])), &carried);
        new_low = two_sum(new_low, carried, &lost);
        lost_bits |= double_bits(lost);
        *missing -= (uint64_t)element_nan_mask(x[line * stride]);
    }
    bool is_exact = lost_bits << 1 == 0;
    *high = is_exact ? new_high : *high;
    *low = is_exact ? new_low : *low;
    return is_exact;
}
