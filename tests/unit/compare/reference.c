#include "reference.h"

#include <criterion/criterion.h>
#include <stdlib.h>

// Floats have `digits` after the point and exponents from `lowest` to 1 - lowest.
static const struct type {
    int bits, digits, lowest;
    long double least, most;
} types[DTYPE_COUNT] = {
    [DTYPE_BOOL] = {8, .most = 1},           [DTYPE_I8] = {8, .least = INT8_MIN, INT8_MAX},
    [DTYPE_U8] = {8, .most = UINT8_MAX},     [DTYPE_I16] = {16, .least = INT16_MIN, INT16_MAX},
    [DTYPE_U16] = {16, .most = UINT16_MAX},  [DTYPE_I32] = {32, .least = INT32_MIN, INT32_MAX},
    [DTYPE_U32] = {32, .most = UINT32_MAX},  [DTYPE_I64] = {64, .least = INT64_MIN, INT64_MAX},
    [DTYPE_U64] = {64, .most = UINT64_MAX},  [DTYPE_F16] = {16, 10, .lowest = -14},
    [DTYPE_BF16] = {16, 7, .lowest = -126},  [DTYPE_F32] = {32, 23, .lowest = -126},
    [DTYPE_F64] = {64, 52, .lowest = -1022},
};

static int exponent_in_type(long double value, enum dtype dtype)
{
    return value == 0 || ilogbl(value) < types[dtype].lowest ? types[dtype].lowest : ilogbl(value);
}

static long double last_place(long double value, enum dtype dtype)
{
    return types[dtype].digits ? scalbnl(1, exponent_in_type(value, dtype) - types[dtype].digits) : 1;
}

long double nearest_in_type(long double value, enum dtype dtype)
{
    if (!types[dtype].digits)
        return isnan(value) ? 0 : fminl(fmaxl(rintl(value), types[dtype].least), types[dtype].most) + 0;
    if (!isfinite(value))
        return value;
    long double place = last_place(value, dtype);
    long double rounded = rintl(value / place) * place;
    return exponent_in_type(rounded, dtype) > 1 - types[dtype].lowest ? copysignl(INFINITY, value) : rounded;
}

long double next_in_type(long double value, enum dtype dtype, int steps)
{
    return isfinite(value) ? nearest_in_type(value + steps * last_place(value, dtype), dtype) : value;
}

// How many floats lie from zero up to one of them; negative below zero.
static __int128 position_in_type(long double value, enum dtype dtype)
{
    __int128 binades = exponent_in_type(value, dtype) - types[dtype].lowest;
    __int128 position = (binades << types[dtype].digits) + (int64_t)(fabsl(value) / last_place(value, dtype));
    return value < 0 ? -position : position;
}

uint64_t bits_in_type(long double value, enum dtype dtype)
{
    const struct type *type = &types[dtype];
    if (!type->digits)
        return (uint64_t)(__int128)value;
    uint64_t sign = (uint64_t)1 << (type->bits - 1);
    uint64_t infinity = sign - ((uint64_t)1 << type->digits);
    uint64_t magnitude = isnan(value)   ? sign - 1
                         : isinf(value) ? infinity
                                        : (uint64_t)position_in_type(fabsl(value), dtype);
    return signbit(value) ? sign | magnitude : magnitude;
}

static double rounded_distance(long double a, long double e)
{
    long double large = fabsl(a) > fabsl(e) ? a : -e;
    long double small = fabsl(a) > fabsl(e) ? -e : a;
    long double sum = large + small;
    long double lost = small - (sum - large);
    // What the sum lost matters only if the sum lies halfway between two doubles.
    long double mirrored = 2 * sum - (double)sum;
    if (lost != 0 && sum != (double)sum && mirrored == (double)mirrored)
        sum = nextafterl(sum, lost > 0 ? INFINITY : -INFINITY);
    return fabs((double)sum);
}

static long double count_ulps(long double a, long double e, enum dtype first, enum dtype second)
{
    bool is_first =
        types[first].digits && (!types[second].digits || types[first].digits < types[second].digits);
    enum dtype dtype = is_first ? first : second;
    a = nearest_in_type(a, dtype);
    e = nearest_in_type(e, dtype);
    return isinf(a) || isinf(e)
               ? INFINITY
               : fabsl((long double)(position_in_type(a, dtype) - position_in_type(e, dtype)));
}

static void keep_worse(struct reference_worst *worst, struct reference_worst other)
{
    if (other.error > worst->error || (other.error == worst->error && other.exact > worst->exact))
        *worst = other;
}

static bool finite_pair_matches(const struct sample *sample, size_t place,
                                const struct compare_options *options, struct reference *found)
{
    long double a = sample->values[0][place];
    long double e = sample->values[1][place];
    enum dtype first = sample->dtypes[0][place % sample->columns];
    enum dtype second = sample->dtypes[1][place % sample->columns];
    bool are_integers = !types[first].digits && !types[second].digits;
    double distance = rounded_distance(a, e);
    __int128 exact =
        are_integers ? (a > e ? 1 : -1) * ((__int128)a - (__int128)e) : (__int128)fmin(distance, 0x1p100);
    keep_worse(&found->worst[0], (struct reference_worst){distance, exact, place});
    keep_worse(&found->worst[1], (struct reference_worst){distance / fabs((double)e), 0, place});
    bool matches = isfinite(distance) && distance <= options->atol + options->rtol * fabs((double)e);
    if (are_integers)
        return matches;
    long double ulps = count_ulps(a, e, first, second);
    keep_worse(&found->worst[2], (struct reference_worst){ulps, 0, place});
    return matches || (options->has_ulp && ulps <= options->ulp);
}

struct reference compare_slowly(const struct sample *sample, const struct compare_options *options)
{
    size_t count = sample->rows * sample->columns;
    struct reference found = {.first_hard = UINT64_MAX,
                              .worst = {{.error = -1}, {.error = -1}, {.error = -1}},
                              .mismatches = calloc(count, sizeof(uint64_t))};
    cr_assert(found.mismatches);
    for (size_t place = 0; place < count; place++) {
        long double a = sample->values[0][place];
        long double e = sample->values[1][place];
        found.missing[0] += isnan(a) != 0;
        found.missing[1] += isnan(e) != 0;
        bool is_finite = isfinite(a) && isfinite(e);
        bool matches = a == e || (isnan(a) && isnan(e)) ||
                       (is_finite && finite_pair_matches(sample, place, options, &found));
        if (matches && (!options->bitwise || !signbit(a) == !signbit(e)))
            continue;
        found.mismatches[found.mismatch_count++] = place;
        if (!is_finite && !found.hard_mismatches++)
            found.first_hard = place;
    }
    return found;
}
