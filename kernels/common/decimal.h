// Decimal text to the nearest double, or to an exact integer.
#pragma once

#include "common/number.h"

#ifdef __cplusplus
extern "C" {
#endif

enum decimal_kind {
    DECIMAL_INTEGER,      // digits alone, from -2^63 to 2^64 - 1: exact
    DECIMAL_FLOAT,        // also inf, infinity and nan, in any case
    DECIMAL_LONG_INTEGER, // digits alone, past 64 bits: the nearest double
    DECIMAL_NONE,         // no number
    DECIMAL_UNDECIDED,    // too near halfway between two doubles; decimal_read() never gives this
};

// Reads all of `text`, which has no blanks around it: a sign, digits with one `point` at most, and an
// exponent after E or D. Host only.
enum decimal_kind decimal_read(const char *text, size_t size, char point, struct number *number);

// Outside these, up to 19 digits give zero or infinity.
#define LOWEST_POWER (-342)
#define HIGHEST_POWER 308
#define POWER_COUNT (HIGHEST_POWER - LOWEST_POWER + 1)

// The leading 128 bits, rounded down.
struct power_of_ten {
    uint64_t high, low;
};
extern const struct power_of_ten powers_of_ten[POWER_COUNT];

#ifdef __cplusplus
}
#endif

#define EXACT_DIGITS 19    // so many fit 64 bits
#define LOG2_OF_TEN 217706 // times 2^16

// A number as it is spelled: its mantissa's digits, read as one integer, times 10^exponent.
struct decimal {
    const char *first, *last; // the mantissa
    uint64_t digits;          // modulo 2^64
    int64_t digit_count, exponent;
    bool negative, is_integer;
};

PORTABLE bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

// `word` is in lower case.
PORTABLE bool spells_word(const char *text, size_t size, const char *word)
{
    size_t at = 0;
    for (; at < size && word[at]; at++)
        if ((text[at] >= 'A' && text[at] <= 'Z' ? text[at] | ' ' : text[at]) != word[at])
            return false;
    return at == size && !word[at];
}

PORTABLE int leading_zeros(uint64_t bits)
{
#ifdef __CUDA_ARCH__
    return __clzll((long long)bits);
#else
    return __builtin_clzll(bits);
#endif
}

// Rounds digits * 10^exponent, after Eisel and Lemire. The product with a 128-bit power falls short by less
// than two in its last place, which decides the rounding unless it lies that near halfway: then false.
PORTABLE bool decimal_round(uint64_t digits, int64_t exponent, const struct power_of_ten *powers,
                            double *value)
{
    if (!digits || exponent < LOWEST_POWER || exponent > HIGHEST_POWER) {
        *value = digits && exponent > 0 ? INFINITY : 0;
        return true;
    }
    struct power_of_ten power = powers[exponent - LOWEST_POWER];
    int zeros = leading_zeros(digits);
    digits <<= zeros;
    uint128 product = (uint128)digits * power.high + (uint64_t)((uint128)digits * power.low >> 64);
    uint64_t high = (uint64_t)(product >> 64);
    uint64_t low = (uint64_t)product;

    // `binade` is the exponent field less one: the mantissa's leading bit adds it.
    int top = (int)(high >> 63);
    int binade = (int)(exponent * LOG2_OF_TEN >> 16) + 1085 + top - zeros;
    int dropped = 10 + top;
    if (binade < 0) {
        dropped -= binade;
        binade = 0;
        if (dropped > 64) {
            *value = 0;
            return high != UINT64_MAX;
        }
    }
    uint64_t half = (uint64_t)1 << (dropped - 1);
    uint64_t halves = high >> (dropped - 1);
    uint64_t mantissa = (halves + 1) >> 1;
    if (low + 1 <= 1 && ((high + (low != 0)) & (2 * half - 1)) == half) {
        if (exponent < 0 || exponent > 27)
            return false;
        // Such a power fits 64 bits, so the product is exact: a tie goes to even.
        mantissa -= low ? 0 : mantissa & 1;
    }
    *value = double_from_bits(smaller(((uint64_t)binade << 52) + mantissa, double_bits(INFINITY)));
    return true;
}

PORTABLE const char *decimal_append_digits(const char *at, const char *end, uint64_t *digits)
{
#ifndef __CUDA_ARCH__
    // Eight at a time: neighbours join into numbers of two digits, then four, then eight.
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        word ^= 0x3030303030303030;
        if ((word | (word + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0)
            break;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
        *digits = *digits * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    }
#endif
    for (; at < end && is_digit(*at); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

// Reads all from `at`, which is the letter.
PORTABLE bool decimal_scan_exponent(const char *at, const char *end, int64_t *exponent)
{
    if (((*at | ' ') != 'e' && (*at | ' ') != 'd') || ++at == end)
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    const char *first = at;
    int64_t size = 0;
    for (; at < end && is_digit(*at); at++)
        size = (int64_t)smaller((uint64_t)(size * 10 + (*at - '0')), (uint64_t)1 << 48);
    *exponent += negative ? -size : size;
    return at == end && at > first;
}

PORTABLE bool decimal_scan(const char *text, size_t size, char point, struct decimal *decimal)
{
    const char *end = text + size;
    decimal->negative = size && *text == '-';
    decimal->first = text + (size && (*text == '-' || *text == '+'));
    decimal->digits = 0;
    decimal->exponent = 0;
    const char *at = decimal_append_digits(decimal->first, end, &decimal->digits);
    decimal->digit_count = at - decimal->first;
    decimal->is_integer = at == end;
    if (at < end && *at == point) {
        const char *fraction = at + 1;
        at = decimal_append_digits(fraction, end, &decimal->digits);
        decimal->exponent = fraction - at;
        decimal->digit_count += at - fraction;
    }
    decimal->last = at;
    return decimal->digit_count && (at == end || decimal_scan_exponent(at, end, &decimal->exponent));
}

// Keeps the first EXACT_DIGITS significant digits. True if the others are all zero.
PORTABLE bool decimal_shorten(struct decimal *decimal)
{
    bool is_exact = true;
    int kept = 0;
    decimal->digits = 0;
    for (const char *at = decimal->first; at < decimal->last; at++) {
        if (!is_digit(*at))
            continue;
        if (kept < EXACT_DIGITS) {
            decimal->digits = decimal->digits * 10 + (uint64_t)(*at - '0');
            kept += decimal->digits != 0;
        } else {
            decimal->exponent++;
            is_exact &= *at == '0';
        }
    }
    return is_exact;
}

PORTABLE bool decimal_to_integer(uint64_t magnitude, bool negative, struct number *number)
{
    *number = negative ? number_from_int64((int64_t)(0 - magnitude)) : number_from_uint64(magnitude);
    return !negative || magnitude <= (uint64_t)1 << 63;
}

PORTABLE enum decimal_kind decimal_convert(struct decimal decimal, const struct power_of_ten *powers,
                                           struct number *number)
{
    uint64_t wrapped = decimal.digits;
    bool is_exact = decimal.digit_count <= EXACT_DIGITS || decimal_shorten(&decimal);
    if (decimal.is_integer) {
        bool fits = !decimal.exponent || (decimal.exponent == 1 && wrapped / 10 == decimal.digits);
        if (fits && decimal_to_integer(wrapped, decimal.negative, number))
            return DECIMAL_INTEGER;
    }
    double value = 0;
    double above = 0;
    if (!decimal_round(decimal.digits, decimal.exponent, powers, &value) ||
        (!is_exact &&
         (!decimal_round(decimal.digits + 1, decimal.exponent, powers, &above) || above != value)))
        return DECIMAL_UNDECIDED;
    *number = number_from_double(double_from_bits(double_bits(value) | (uint64_t)decimal.negative << 63));
    return decimal.is_integer ? DECIMAL_LONG_INTEGER : DECIMAL_FLOAT;
}

// As decimal_read(), for either engine. `powers` is powers_of_ten, or its copy on the card.
PORTABLE enum decimal_kind decimal_parse(const char *text, size_t size, char point,
                                         const struct power_of_ten *powers, struct number *number)
{
    struct decimal decimal;
    if (decimal_scan(text, size, point, &decimal))
        return decimal_convert(decimal, powers, number);
    size_t rest = size - (size_t)(decimal.first - text);
    if (spells_word(decimal.first, rest, "inf") || spells_word(decimal.first, rest, "infinity"))
        *number = number_from_double(decimal.negative ? -INFINITY : INFINITY);
    else if (spells_word(decimal.first, rest, "nan"))
        *number = number_from_double(NAN);
    else
        return DECIMAL_NONE;
    return DECIMAL_FLOAT;
}
