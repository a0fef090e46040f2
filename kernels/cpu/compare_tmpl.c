// A block is read from memory once. Only one that differs gets the further passes, each a loop that
// vectorises.
#include "cpu/compare.h"

#include "cpu/element.h"

#define BLOCK (ELEMENT_BITS == 8 ? 2048 : 1024)

// As wide as the elements, but for bytes, which could not count a block.
#if ELEMENT_BITS == 8
typedef uint16_t counter;
#else
typedef unsigned_bits counter;
#endif

struct block {
    const element *actual, *expected;
    size_t count;
};

#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))

// The distance of two integers, or the ULPs between two finite floats.
PORTABLE unsigned_bits steps_apart(element a, element e)
{
    signed_bits x = element_key(a);
    signed_bits y = element_key(e);
    return (unsigned_bits)((unsigned_bits)MAXIMUM(x, y) - (unsigned_bits)MINIMUM(x, y));
}

PORTABLE double distance_of(element a, element e)
{
    if (!ELEMENT_IS_FLOAT && ELEMENT_BITS == 64)
        return (double)steps_apart(a, e);
    return fabs(element_value(a) - element_value(e));
}

PORTABLE unsigned_bits magnitude_of(element x)
{
    return ELEMENT_IS_FLOAT ? (unsigned_bits)x & SIGNED_MAX : steps_apart(x, 0);
}

// Counts the pairs whose bits differ.
static counter scan(struct block block, bool *is_finite)
{
    counter unlike = 0;
    unsigned_bits largest = 0;
    for (size_t i = 0; i < block.count; i++) {
        unlike += block.actual[i] != block.expected[i];
        largest = MAXIMUM(largest, MAXIMUM(magnitude_of(block.actual[i]), magnitude_of(block.expected[i])));
    }
    *is_finite = element_is_finite((element)largest);
    return unlike;
}

// Settles the pairs that are not finite, and copies the block with zeros in their place.
static void sift(struct block block, bool bitwise, element *restrict actual, element *restrict expected,
                 struct summary *summary)
{
    counter hard = 0;
    counter actual_nans = 0;
    counter expected_nans = 0;
    counter nans_match = !bitwise;
    for (size_t i = 0; i < block.count; i++) {
        element a = block.actual[i];
        element e = block.expected[i];
        bool is_finite = element_is_finite(a) & element_is_finite(e);
        actual_nans += element_is_nan(a);
        expected_nans += element_is_nan(e);
        hard += !is_finite & (a != e) & !(element_is_nan(a) & element_is_nan(e) ? nans_match : 0);
        actual[i] = is_finite ? a : 0;
        expected[i] = is_finite ? e : 0;
    }
    summary->mismatches += bitwise ? 0 : hard;
    summary->hard_mismatches += hard;
    summary->missing[0] += actual_nans;
    summary->missing[1] += expected_nans;
}

struct steps {
    unsigned_bits most;
    unsigned_bits least_expected; // in magnitude, among integers that differ
    counter over_limit;
};

static struct steps count_steps(struct block block, uint64_t wide_limit)
{
    unsigned_bits limit = (unsigned_bits)smaller(wide_limit, (unsigned_bits)-1);
    unsigned_bits most = 0;
    unsigned_bits least = (unsigned_bits)-1;
    counter over_limit = 0;
    for (size_t i = 0; i < block.count; i++) {
        unsigned_bits apart = steps_apart(block.actual[i], block.expected[i]);
        unsigned_bits magnitude = magnitude_of(block.expected[i]) | (apart ? 0 : (unsigned_bits)-1);
        most = MAXIMUM(most, apart);
        over_limit += apart > limit;
        if (!ELEMENT_IS_FLOAT)
            least = MINIMUM(least, magnitude);
    }
    return (struct steps){most, least, over_limit};
}

enum counting { COUNT_NOTHING, COUNT_BY_TOLERANCE, COUNT_BY_ULPS_TOO, COUNT_WIDENED };

struct distances {
    double most;
    uint64_t mismatches;
    uint64_t ulps_bound; // of widened floats: one more than the most, or 0 for none
    bool passes_screen;
};

// Doubles that are not negative are ordered as their bits are, and a maximum of integers vectorises.
PORTABLE struct distances measure(struct block block, const struct pair_rules *rules, double bar,
                                  enum counting counting)
{
    double screen = relative_screen(bar);
    struct float_grid grid = float_grid_of(rules->ulp_dtype);
    uint64_t bound = ulp_bound(rules);
    uint64_t integers = rules->integers ? UINT64_MAX : 0;
    int64_t most = 0;
    uint64_t passed = 0;
    uint64_t mismatches = 0;
    uint64_t ulps_bound = 0;
    for (size_t i = 0; i < block.count; i++) {
        double actual = element_value(block.actual[i]);
        double expected = element_value(block.expected[i]);
        double distance = distance_of(block.actual[i], block.expected[i]);
        bool matches = is_within_tolerance(distance, expected, rules->atol, rules->rtol);
        if (counting == COUNT_BY_ULPS_TOO)
            matches |= steps_apart(block.actual[i], block.expected[i]) < bound;
        if (counting == COUNT_WIDENED) {
            uint64_t lacks_ulps =
                (distance > 0 ? 0 : UINT64_MAX) | (are_integers(actual, expected, true) ? integers : 0);
            uint64_t ulps = ulps_apart(actual, expected, grid) | lacks_ulps;
            ulps_bound = MAXIMUM(ulps_bound, ulps + 1);
            matches |= ulps < bound;
        }
        most = MAXIMUM(most, (int64_t)double_bits(distance));
        passed += passes_screen(distance, expected, screen) ? 1 : 0;
        mismatches += counting == COUNT_NOTHING || matches ? 0 : 1;
    }
    return (struct distances){double_from_bits((uint64_t)most), mismatches, ulps_bound, passed};
}

static void divide(struct block block, double *bar, struct summary *summary)
{
    int64_t most = 0;
    for (size_t i = 0; i < block.count; i++) {
        double distance = distance_of(block.actual[i], block.expected[i]);
        double relative = distance / (distance > 0 ? fabs(element_value(block.expected[i])) : 1);
        most = MAXIMUM(most, (int64_t)double_bits(relative));
    }
    summary_raise(summary, METRIC_RELATIVE, number_from_double(double_from_bits((uint64_t)most)));
    *bar = MAXIMUM(*bar, double_from_bits((uint64_t)most));
}

// Each of the next three surveys a finite block, and returns its mismatches by value.

static uint64_t survey_integers(struct block block, const struct pair_rules *rules, double *bar,
                                struct summary *summary)
{
    uint64_t limit;
    bool has_limit = find_integer_limit(rules, &limit);
    struct steps steps = count_steps(block, limit);
    if (!steps.most)
        return 0;
    summary_raise(summary, METRIC_ABSOLUTE, number_from_uint64(steps.most));
    bool may_pass_bar = (double)steps.most / (double)steps.least_expected > *bar;
    if (has_limit && !may_pass_bar)
        return steps.over_limit;
    struct distances distances = has_limit ? measure(block, rules, *bar, COUNT_NOTHING)
                                           : measure(block, rules, *bar, COUNT_BY_TOLERANCE);
    if (may_pass_bar && distances.passes_screen)
        divide(block, bar, summary);
    return has_limit ? steps.over_limit : distances.mismatches;
}

static uint64_t survey_floats(struct block block, const struct pair_rules *rules, double *bar,
                              struct summary *summary)
{
    struct steps steps = count_steps(block, rules->has_ulp ? rules->ulp : 0);
    if (!steps.most)
        return 0;
    bool is_counted = !steps.over_limit || (rules->atol == 0 && rules->rtol == 0);
    struct distances distances = is_counted       ? measure(block, rules, *bar, COUNT_NOTHING)
                                 : rules->has_ulp ? measure(block, rules, *bar, COUNT_BY_ULPS_TOO)
                                                  : measure(block, rules, *bar, COUNT_BY_TOLERANCE);
    summary_raise(summary, METRIC_ABSOLUTE, number_from_double(distances.most));
    summary_raise(summary, METRIC_ULP, number_from_uint64(steps.most));
    if (distances.passes_screen && *bar < INFINITY)
        divide(block, bar, summary);
    return is_counted ? steps.over_limit : distances.mismatches;
}

static uint64_t survey_widened(struct block block, const struct pair_rules *rules, double *bar,
                               struct summary *summary)
{
    struct distances distances = measure(block, rules, *bar, COUNT_WIDENED);
    if (distances.most == 0)
        return 0;
    if (distances.ulps_bound)
        summary_raise(summary, METRIC_ULP, ulps_as_error(distances.ulps_bound - 1));
    if (distances.passes_screen && *bar < INFINITY)
        divide(block, bar, summary);
    if (!rules->integers || distances.most < 0x1p53) {
        summary_raise(summary, METRIC_ABSOLUTE, number_from_double(distances.most));
        return distances.mismatches;
    }
    // Integers this far apart have a distance that a double may not hold.
    for (size_t i = 0; i < block.count; i++) {
        struct number actual = element_number(block.actual[i]);
        struct number expected = element_number(block.expected[i]);
        summary_raise(summary, METRIC_ABSOLUTE,
                      distance_between(actual, expected, are_integers(actual.value, expected.value, true)));
    }
    return distances.mismatches;
}

static void survey(const void *actual, const void *expected, size_t count, const struct pair_rules *rules,
                   double *bar, struct summary *summary)
{
    for (size_t at = 0; at < count; at += BLOCK) {
        struct block block = {(const element *)actual + at, (const element *)expected + at,
                              smaller(BLOCK, count - at)};
        _Alignas(64) element sifted[2][BLOCK];
        bool is_finite;
        counter unlike = scan(block, &is_finite);
        if (!is_finite) {
            sift(block, rules->bitwise, sifted[0], sifted[1], summary);
            block = (struct block){sifted[0], sifted[1], block.count};
        }
        if (!unlike)
            continue;
        uint64_t mismatches = !ELEMENT_IS_FLOAT          ? survey_integers(block, rules, bar, summary)
                              : is_widened(DTYPE, rules) ? survey_widened(block, rules, bar, summary)
                                                         : survey_floats(block, rules, bar, summary);
        summary->mismatches += rules->bitwise ? unlike : mismatches;
    }
}

const struct compare_kernels TYPED_BUILD(compare_kernels) = {survey};
