// Exact sums. A sum is held as two doubles, high + low, for as long as nothing is rounded; a value that would
// be rounded "spills" into a long integer instead. The total is exact either way, so the order never matters.
#pragma once

#include "base/portable.h"

// Knuth's TwoSum: returns a + b as rounded, and what the rounding lost. That is NaN after an overflow.
PORTABLE double two_sum(double a, double b, double *lost)
{
    double sum = a + b;
    double b_part = sum - a;
    *lost = (a - (sum - b_part)) + (b - b_part);
    return sum;
}

// Adds `value` if that is exact; otherwise changes nothing and returns false. Has no branch, so it
// vectorises.
PORTABLE bool add_exactly(double *high, double *low, double value)
{
    double carried;
    double lost;
    double new_high = two_sum(*high, value, &carried);
    double new_low = two_sum(*low, carried, &lost);
    bool is_exact = lost == 0;
    *high = is_exact ? new_high : *high;
    *low = is_exact ? new_low : *low;
    return is_exact;
}

// Digit i of a long integer weighs 2^(32 i - 1074). Each digit has 64 bits, so carries can wait for
// ADDITIONS_BEFORE_CARRY additions.
#define DIGIT_BITS 32
#define LOWEST_EXPONENT (-1074)
#define SPILL_DIGITS 66 // that one double can reach
#define ADDITIONS_BEFORE_CARRY (1 << 29)

struct split_double {
    int first;
    int64_t digits[3];
};

// For a finite value.
PORTABLE struct split_double split_double(double value)
{
    uint64_t bits = double_bits(value);
    unsigned exponent = bits >> 52 & 0x7ff;
    uint64_t significand = (bits & 0xfffffffffffff) | (exponent ? (uint64_t)1 << 52 : 0);
    unsigned place = exponent ? exponent - 1 : 0;
    unsigned shift = place % DIGIT_BITS;
    uint64_t upper = significand >> (DIGIT_BITS - shift);
    int64_t sign = bits >> 63 ? -1 : 1;
    struct split_double split = {(int)(place / DIGIT_BITS),
                                 {sign * (uint32_t)(significand << shift), sign * (uint32_t)upper,
                                  sign * (int64_t)(upper >> DIGIT_BITS)}};
    return split;
}
