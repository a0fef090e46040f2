#include "cpu/long_sum.h"

#include <stdlib.h>

// The analyser cannot follow the bounds of a sum's digits from one call to the next.
// NOLINTBEGIN(clang-analyzer-security.ArrayBound)

static bool grow(struct long_sum **sum, int first, int end)
{
    struct long_sum *old = *sum;
    if (old && old->count) {
        first = first < old->first ? first : old->first;
        end = end > old->first + old->count ? end : old->first + old->count;
    }
    struct long_sum *grown = calloc(1, sizeof *grown + (size_t)(end - first) * sizeof(int64_t));
    if (!grown)
        return false;
    if (old) {
        *grown = *old;
        for (int i = 0; i < old->count; i++)
            grown->digits[old->first - first + i] = old->digits[i];
    }
    grown->first = first;
    grown->count = end - first;
    free(old);
    *sum = grown;
    return true;
}

// Makes room for the digits from `first` up to `end`, and returns the first of them; nullptr without memory.
PORTABLE int64_t *reach(struct long_sum **sum, int first, int end)
{
    bool has_room = *sum && first >= (*sum)->first && end <= (*sum)->first + (*sum)->count;
    return has_room || grow(sum, first, end) ? (*sum)->digits + (first - (*sum)->first) : nullptr;
}

// Leaves the digit within 31 bits and a sign, so that a negative sum is as short as a positive one.
static int64_t take_carry(int64_t *digit)
{
    int64_t kept = (int32_t)*digit;
    int64_t carry = (*digit >> DIGIT_BITS) + (kept < 0);
    *digit = kept;
    return carry;
}

static bool carry_digits(struct long_sum **sum)
{
    (*sum)->additions = 0;
    int64_t carry = 0;
    for (int i = 0; i < (*sum)->count; i++) {
        (*sum)->digits[i] += carry;
        carry = take_carry(&(*sum)->digits[i]);
    }
    int top = (*sum)->first + (*sum)->count;
    int64_t *above = carry ? reach(sum, top, top + 1) : nullptr;
    if (above)
        *above = carry;
    return above || !carry;
}

PORTABLE bool count_addition(struct long_sum **sum)
{
    return ++(*sum)->additions < ADDITIONS_BEFORE_CARRY || carry_digits(sum);
}

static bool add_infinities(struct long_sum **sum, bool plus, bool minus)
{
    if (!*sum && !reach(sum, 0, 0))
        return false;
    (*sum)->has_plus_infinity |= plus;
    (*sum)->has_minus_infinity |= minus;
    return true;
}

bool long_sum_add(struct long_sum **sum, double value)
{
    if (isinf(value))
        return add_infinities(sum, value > 0, value < 0);
    if (value == 0)
        return true;
    struct split_double split = split_double(value);
    int64_t *into = reach(sum, split.first, split.first + 3);
    if (!into)
        return false;
    for (int i = 0; i < 3; i++)
        into[i] += split.digits[i];
    return count_addition(sum);
}

bool long_sum_add_digits(struct long_sum **sum, int first, int count, const int64_t *digits)
{
    for (int i = 0; i < count; i++) {
        int64_t digit = digits[i];
        int64_t carry = take_carry(&digit);
        if (!digits[i])
            continue;
        int64_t *into = reach(sum, first + i, first + i + 1 + (carry != 0));
        if (!into)
            return false;
        into[0] += digit;
        if (carry)
            into[1] += carry;
        if (!count_addition(sum))
            return false;
    }
    return true;
}

bool long_sum_merge(struct long_sum **into, const struct long_sum *from)
{
    return add_infinities(into, from->has_plus_infinity, from->has_minus_infinity) &&
           long_sum_add_digits(into, from->first, from->count, from->digits);
}

// A sum's sign, and its digits from 0 to 2^32 - 1, of which those from `first` up to `end` may not be zero.
struct magnitude {
    bool is_negative;
    int first, end;
    int64_t digits[LONG_SUM_DIGITS + 4];
};

static void accumulate(struct magnitude *magnitude, int first, int count, const int64_t *digits)
{
    for (int i = 0; i < count; i++)
        magnitude->digits[first + i] += digits[i];
    if (count && first < magnitude->first)
        magnitude->first = first;
    if (count && first + count >= magnitude->end)
        magnitude->end = first + count + 1;
}

static bool carry_through(struct magnitude *magnitude, int64_t sign)
{
    int64_t carry = 0;
    for (int i = magnitude->first; i < magnitude->end; i++) {
        carry += sign * magnitude->digits[i];
        magnitude->digits[i] = (uint32_t)carry;
        carry >>= DIGIT_BITS;
    }
    return carry < 0;
}

static void find_magnitude(struct exact_sum sum, struct magnitude *magnitude)
{
    *magnitude = (struct magnitude){.first = LONG_SUM_DIGITS};
    const double terms[] = {sum.high, sum.low};
    for (int i = 0; i < 2; i++) {
        struct split_double split = split_double(terms[i]);
        accumulate(magnitude, split.first, terms[i] == 0 ? 0 : 3, split.digits);
    }
    if (sum.spill)
        accumulate(magnitude, sum.spill->first, sum.spill->count, sum.spill->digits);
    magnitude->is_negative = carry_through(magnitude, 1);
    if (magnitude->is_negative)
        carry_through(magnitude, -1);
    while (magnitude->end > magnitude->first && !magnitude->digits[magnitude->end - 1])
        magnitude->end--;
}

// Rounds (bits + a fraction that is not zero if `is_inexact`) * 2^exponent; `bits` has 63 bits or more.
static double round_to_double(uint128 bits, bool is_inexact, int exponent)
{
    uint64_t upper = (uint64_t)(bits >> 64);
    int length = upper ? 128 - __builtin_clzll(upper) : 64 - __builtin_clzll((uint64_t)bits);
    int dropped = length - 53 > LOWEST_EXPONENT - exponent ? length - 53 : LOWEST_EXPONENT - exponent;
    if (dropped > length)
        return 0;
    uint128 half = (uint128)1 << (dropped - 1);
    uint64_t kept = (uint64_t)(bits >> (dropped - 1) >> 1);
    if ((bits & half) && (is_inexact || (bits & (half - 1)) || (kept & 1)))
        kept++;
    return ldexp((double)kept, exponent + dropped);
}

static double divide_magnitude(const struct magnitude *magnitude, uint64_t divisor)
{
    // The leading 128 bits, and whether any other is set.
    int next = magnitude->end - 1;
    int spare = __builtin_clz((uint32_t)magnitude->digits[next]);
    uint128 leading = 0;
    for (int i = 0; i < 4; i++, next--)
        leading = leading << DIGIT_BITS | (uint32_t)(next >= 0 ? magnitude->digits[next] : 0);
    uint64_t straddling = next >= 0 ? (uint64_t)magnitude->digits[next] << spare : 0;
    leading = leading << spare | straddling >> DIGIT_BITS;
    bool is_inexact = (uint32_t)straddling;
    for (int i = magnitude->first; i < next; i++)
        is_inexact |= magnitude->digits[i] != 0;

    uint128 quotient = leading / divisor;
    is_inexact |= quotient * divisor != leading;
    return round_to_double(quotient, is_inexact, (next + 1) * DIGIT_BITS - spare + LOWEST_EXPONENT);
}

double exact_sum_divide(struct exact_sum sum, uint64_t divisor)
{
    const struct long_sum *spill = sum.spill;
    if (spill && (spill->has_plus_infinity || spill->has_minus_infinity))
        return !spill->has_minus_infinity ? INFINITY : !spill->has_plus_infinity ? -INFINITY : NAN;
    double lost;
    double rounded = two_sum(sum.high, sum.low, &lost);
    if (!spill && (divisor == 1 || (lost == 0 && divisor < (uint64_t)1 << 53)))
        return rounded / (double)divisor + 0.0;

    struct magnitude magnitude;
    find_magnitude(sum, &magnitude);
    double quotient = magnitude.end > magnitude.first ? divide_magnitude(&magnitude, divisor) : 0;
    return (magnitude.is_negative ? -quotient : quotient) + 0.0;
}

int128 exact_sum_integer(struct exact_sum sum)
{
    if (!sum.spill && fabs(sum.high) < 0x1p63 && fabs(sum.low) < 0x1p63)
        return (int128)(int64_t)sum.high + (int64_t)sum.low;
    struct magnitude magnitude;
    find_magnitude(sum, &magnitude);
    uint128 integer = 0;
    for (int i = magnitude.first; i < magnitude.end; i++) {
        int shift = i * DIGIT_BITS + LOWEST_EXPONENT;
        if (shift > -DIGIT_BITS && shift < 128)
            integer +=
                shift < 0 ? (uint128)magnitude.digits[i] >> -shift : (uint128)magnitude.digits[i] << shift;
    }
    return (int128)(magnitude.is_negative ? -integer : integer);
}

int exact_sum_digits(struct exact_sum sum, int *first, int64_t digits[LONG_SUM_DIGITS])
{
    struct magnitude magnitude;
    find_magnitude(sum, &magnitude);
    while (magnitude.first < magnitude.end && !magnitude.digits[magnitude.first])
        magnitude.first++;
    int count = 0;
    for (int i = magnitude.first; i < magnitude.end && i < LONG_SUM_DIGITS; i++)
        digits[count++] = magnitude.is_negative ? -magnitude.digits[i] : magnitude.digits[i];
    *first = count ? magnitude.first : 0;
    return count;
}

// NOLINTEND(clang-analyzer-security.ArrayBound)
