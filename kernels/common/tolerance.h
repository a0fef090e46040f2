// When two numbers match, and how far apart they are. judge_pair() is the definition; the kernels are quicker
// ways to the same summary.
#pragma once

#include <float.h>

#include "common/exact_sum.h"
#include "common/tile.h"

struct pair_rules {
    double atol, rtol;
    uint64_t ulp;
    bool has_ulp, bitwise;
    bool integers;        // two whole numbers are integers: their distance is exact, and they have no ULPs
    enum dtype ulp_dtype; // the float type whose steps are counted
};

enum metric { METRIC_ABSOLUTE, METRIC_RELATIVE, METRIC_ULP };
#define METRIC_COUNT (METRIC_ULP + 1)
#define NO_ERROR (-1.0)

// What any set of pairs comes to.
struct summary {
    uint64_t mismatches;
    uint64_t hard_mismatches; // those that are not two finite numbers, which no option forgives
    uint64_t missing[2];
    struct number worst[METRIC_COUNT]; // among finite pairs that differ, or NO_ERROR
};

PORTABLE struct summary empty_summary(void)
{
    struct summary summary = {0, 0, {0, 0}, {{NO_ERROR, 0}, {NO_ERROR, 0}, {NO_ERROR, 0}}};
    return summary;
}

PORTABLE void summary_raise(struct summary *summary, int metric, struct number error)
{
    if (number_less(summary->worst[metric], error))
        summary->worst[metric] = error;
}

PORTABLE void summary_merge(struct summary *into, const struct summary *from)
{
    into->mismatches += from->mismatches;
    into->hard_mismatches += from->hard_mismatches;
    into->missing[0] += from->missing[0];
    into->missing[1] += from->missing[1];
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        summary_raise(into, metric, from->worst[metric]);
}

PORTABLE double tolerance_at(double expected, double atol, double rtol)
{
    return atol + rtol * fabs(expected);
}

// A distance that overflowed is within nothing.
PORTABLE bool is_within_tolerance(double distance, double expected, double atol, double rtol)
{
    return (distance <= tolerance_at(expected, atol, rtol)) & (distance <= DBL_MAX);
}

// Spares most divisions: distance / |expected| can exceed `bar` only if the pair passes the screen. A short
// value, of at most 24 significant bits, times 29 bits of the bar is exact; so errors that tie with a round
// bar fail too.
PORTABLE double relative_screen(double bar, bool is_short)
{
    if (bar <= 0)
        return 0;
    return is_short        ? double_from_bits(double_bits(bar) >> 24 << 24)
           : bar < DBL_MAX ? bar * (1 - 0x1p-50)
                           : DBL_MAX;
}

PORTABLE bool passes_screen(double distance, double expected, double screen, bool is_short)
{
    double threshold = screen * fabs(expected);
    return is_short ? distance > threshold : (distance >= threshold) & (distance > 0);
}

PORTABLE bool are_integers(double actual, double expected, bool integers)
{
    return integers & (fabs(actual) <= 0x1p64) & (fabs(expected) <= 0x1p64) & (actual == rint(actual)) &
           (expected == rint(expected));
}

// The values of a float type that is narrower than a double, as doubles.
struct float_grid {
    double lowest, end; // the least normal number, and the power of two past the greatest
    double shifter;     // adding this many times a number's binade rounds the number to the type
    int dropped_bits;   // of a double's significand
};

PORTABLE struct float_grid float_grid_of(enum dtype dtype)
{
    int dropped_bits = dtype == DTYPE_F16 ? 42 : dtype == DTYPE_BF16 ? 45 : 29;
    struct float_grid grid = {dtype == DTYPE_F16 ? 0x1p-14 : 0x1p-126, dtype == DTYPE_F16 ? 0x1p16 : 0x1p128,
                              (double)((uint64_t)1 << dropped_bits), dropped_bits};
    return grid;
}

// How many of the type's floats lie between zero and the one nearest to the value.
PORTABLE uint64_t float_position(double value, struct float_grid grid)
{
    uint64_t magnitude = smaller(double_bits(fabs(value)), double_bits(grid.end));
    uint64_t binade = larger(magnitude & 0x7ff0000000000000, double_bits(grid.lowest));
    double shifter = double_from_bits(binade) * grid.shifter;
    return double_bits(double_from_bits(magnitude) + shifter) - double_bits(shifter) +
           ((binade - double_bits(grid.lowest)) >> grid.dropped_bits);
}

PORTABLE uint64_t positions_apart(double actual, double expected, uint64_t a, uint64_t e)
{
    uint64_t are_opposite = -((double_bits(actual) ^ double_bits(expected)) >> 63);
    return larger(a, e) - smaller(a, e) + (2 * smaller(a, e) & are_opposite);
}

PORTABLE uint64_t double_ulps_apart(double actual, double expected)
{
    return positions_apart(actual, expected, double_bits(fabs(actual)), double_bits(fabs(expected)));
}

// For values that round to infinity in the type whose ULPs are counted.
#define OVERFLOWED_ULPS (UINT64_MAX - 1)

PORTABLE uint64_t narrow_ulps_apart(double actual, double expected, struct float_grid grid)
{
    uint64_t a = float_position(actual, grid);
    uint64_t e = float_position(expected, grid);
    uint64_t apart = positions_apart(actual, expected, a, e);
    return larger(a, e) == float_position(grid.end, grid) ? OVERFLOWED_ULPS : apart;
}

PORTABLE struct number ulps_as_error(uint64_t ulps)
{
    return ulps == OVERFLOWED_ULPS ? number_from_double(INFINITY) : number_from_uint64(ulps);
}

// Pairs of floats match if they are fewer than this many ULPs apart.
PORTABLE uint64_t ulp_bound(const struct pair_rules *rules)
{
    return rules->has_ulp ? smaller(rules->ulp, OVERFLOWED_ULPS - 1) + 1 : 0;
}

// Pairs of integers match if they are at most this far apart. False if no one limit will do.
PORTABLE bool find_integer_limit(const struct pair_rules *rules, uint64_t *limit)
{
    *limit = (uint64_t)(rules->atol < 0x1p53 ? rules->atol : 0);
    return rules->rtol == 0 && rules->atol < 0x1p53;
}

PORTABLE double addition_error(double a, double b)
{
    double lost;
    two_sum(a, b, &lost);
    return lost;
}

// value + rest, rounded to odd, so that rounding it again to fewer bits is as good as rounding once.
PORTABLE double round_to_odd(double value, double rest)
{
    uint64_t bits = double_bits(value);
    return rest == 0 ? value : double_from_bits((bits - ((rest < 0) != (value < 0))) | 1);
}

// |actual - expected|, rounded once; for integers, the residue makes it exact.
PORTABLE struct number distance_between(struct number actual, struct number expected, bool integers)
{
    double high = actual.value - expected.value;
    if (!integers && !actual.residue && !expected.residue)
        return number_from_double(fabs(high));
    double lost = addition_error(actual.value, -expected.value);
    double residues = actual.residue - expected.residue;
    double low = round_to_odd(lost + residues, addition_error(lost, residues));
    double rest = integers ? addition_error(high, low) : 0;
    struct number distance = {fabs(high + low), (int16_t)(int32_t)(high + low < 0 ? -rest : rest)};
    return distance;
}

PORTABLE uint64_t ulps_apart(struct number actual, struct number expected, enum dtype dtype)
{
    if (dtype == DTYPE_F64)
        return double_ulps_apart(actual.value, expected.value);
    return narrow_ulps_apart(round_to_odd(actual.value, actual.residue),
                             round_to_odd(expected.value, expected.residue), float_grid_of(dtype));
}

PORTABLE struct summary judge_pair(struct number actual, struct number expected, bool same_bits,
                                   const struct pair_rules *rules)
{
    struct summary pair = empty_summary();
    pair.missing[0] = isnan(actual.value) != 0;
    pair.missing[1] = isnan(expected.value) != 0;
    bool is_finite = isfinite(actual.value) && isfinite(expected.value);
    bool matches = number_equal(actual, expected) || (pair.missing[0] && pair.missing[1]);
    if (is_finite && !matches) {
        bool integers = are_integers(actual.value, expected.value, rules->integers);
        struct number distance = distance_between(actual, expected, integers);
        pair.worst[METRIC_ABSOLUTE] = distance;
        pair.worst[METRIC_RELATIVE] = number_from_double(distance.value / fabs(expected.value));
        matches = is_within_tolerance(distance.value, expected.value, rules->atol, rules->rtol);
        if (!integers) {
            uint64_t ulps = ulps_apart(actual, expected, rules->ulp_dtype);
            pair.worst[METRIC_ULP] = ulps_as_error(ulps);
            matches |= ulps < ulp_bound(rules);
        }
    }
    pair.mismatches = rules->bitwise ? !same_bits || actual.residue != expected.residue : !matches;
    pair.hard_mismatches = pair.mismatches && !is_finite;
    return pair;
}

PORTABLE uint64_t stored_bits(const struct tile *tile, size_t at)
{
    switch (dtype_size(tile->dtype)) {
    case 1:
        return ((const uint8_t *)tile->data)[at];
    case 2:
        return ((const uint16_t *)tile->data)[at];
    case 4:
        return ((const uint32_t *)tile->data)[at];
    default:
        return ((const uint64_t *)tile->data)[at];
    }
}

// `tiles` holds the actual and the expected.
PORTABLE bool have_same_bits(const struct tile *tiles, size_t line, size_t offset)
{
    return stored_bits(&tiles[0], line * tiles[0].stride + offset) ==
           stored_bits(&tiles[1], line * tiles[1].stride + offset);
}

// Whether doubles stand for values of another type, so that their own bits do not count the ULPs.
PORTABLE bool is_widened(enum dtype dtype, const struct pair_rules *rules)
{
    return dtype == DTYPE_F64 && (rules->integers || rules->ulp_dtype != DTYPE_F64);
}

// A rectangle of a pair of tiles, and what a survey found there. The worst relative error is only sure to be
// found if it is above the survey's bar, and no less than those of the parts before.
struct surveyed_part {
    struct region region;
    struct summary summary;
};
