// A block is read from memory once. Only one that differs gets the further passes, each a loop that
// vectorises.
#include "cpu/compare.h"

#include "cpu/scan.h"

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
    uintptr_t ahead[2];     // what to prefetch
    const float *converted; // see convert()
};

#define IS_SHORT (ELEMENT_BITS <= (ELEMENT_IS_FLOAT ? 32 : 16))
#define MAY_OVERFLOW (ELEMENT_IS_FLOAT && ELEMENT_BITS == 64) // a distance, as a double

#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))

// The distance of two integers, or the ULPs between two finite floats.
PORTABLE unsigned_bits steps_apart(element a, element e)
{
#ifdef TYPE_BOOL // without conditions, which the compiler would turn into branches
    return (uint8_t)((a | -a) ^ (e | -e)) >> 7;
#else
    signed_bits x = element_key(a);
    signed_bits y = element_key(e);
    return (unsigned_bits)((unsigned_bits)MAXIMUM(x, y) - (unsigned_bits)MINIMUM(x, y));
#endif
}

PORTABLE unsigned_bits magnitude_of(element x)
{
    return ELEMENT_IS_FLOAT ? (unsigned_bits)(x & SIGNED_MAX) : steps_apart(x, 0);
}

// The compiler does not vectorise with F16C, so the passes in doubles get a block of float16 ready converted.
#if defined(TYPE_F16) && defined(__F16C__)
#include <immintrin.h>
#define CONVERTS_BLOCKS

static void convert(const element *halves, size_t count, float *floats)
{
    size_t i = 0;
    for (; i + 8 <= count; i += 8)
        _mm256_storeu_ps(floats + i, _mm256_cvtph_ps(_mm_loadu_si128((const void *)(halves + i))));
    for (; i < count; i++)
        floats[i] = (float)element_value(halves[i]);
}
#endif

PORTABLE double value_at(const struct block *block, bool is_expected, size_t i)
{
#ifdef CONVERTS_BLOCKS
    return block->converted[is_expected * BLOCK + i];
#else
    return element_value((is_expected ? block->expected : block->actual)[i]);
#endif
}

PORTABLE double distance_at(const struct block *block, size_t i)
{
    return ELEMENT_IS_FLOAT ? fabs(value_at(block, false, i) - value_at(block, true, i))
                            : (double)steps_apart(block->actual[i], block->expected[i]);
}

PORTABLE double size_at(const struct block *block, size_t i)
{
    return ELEMENT_IS_FLOAT ? fabs(value_at(block, true, i)) : (double)magnitude_of(block->expected[i]);
}

struct scanning {
    struct block block;
    unsigned_bits unlike[LANES], largest[LANES];
};

PORTABLE void scan_step(void *lanes, size_t lane, size_t i)
{
    struct scanning *scanning = lanes;
    element a = scanning->block.actual[i];
    element e = scanning->block.expected[i];
    unsigned_bits magnitudes[] = {magnitude_of(a), magnitude_of(e)};
    unsigned_bits largest = MAXIMUM(magnitudes[0], magnitudes[1]);
    scanning->unlike[lane] += a != e;
    scanning->largest[lane] = MAXIMUM(scanning->largest[lane], largest);
}

// Counts the pairs whose bits differ.
static counter scan(struct block block, bool *is_finite)
{
    struct scanning scanning = {.block = block};
    scan_runs(block.count, block.ahead, 2, scan_step, &scanning);
    counter unlike = 0;
    unsigned_bits largest = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        unlike += scanning.unlike[lane];
        largest = MAXIMUM(largest, scanning.largest[lane]);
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
        unsigned_bits magnitudes[] = {magnitude_of(a), magnitude_of(e)};
        bool is_finite = element_is_finite((element)MAXIMUM(magnitudes[0], magnitudes[1]));
        bool are_nans = element_is_nan((element)MINIMUM(magnitudes[0], magnitudes[1]));
        actual_nans += element_is_nan(a);
        expected_nans += element_is_nan(e);
        hard += !is_finite & (a != e) & !(are_nans ? nans_match : 0);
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
    unsigned_bits least_expected; // in magnitude, among pairs that differ
    counter over_limit;
};

// Inlined, GCC 16 folds the callers' test of `most` into the last step, and no longer vectorises the loop.
[[gnu::noinline]] static struct steps count_steps(struct block block, uint64_t wide_limit)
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
        least = MINIMUM(least, magnitude);
    }
    return (struct steps){most, least, over_limit};
}

// What a pass in doubles does, beside finding the greatest distance of floats.
enum duty {
    SCREEN = 1 << 0,
    COUNT = 1 << 1, // mismatches under the tolerances, and under whichever ULPs follow
    OWN_ULPS = 1 << 2,
    NARROW_ULPS = 1 << 3,
    FRACTIONS_ULPS = 1 << 4, // those of doubles, but for pairs of integers
};

// Doubles that are not negative are ordered as their bits are, and a maximum of integers vectorises.
struct measuring {
    struct block block;
    unsigned duties;
    double atol, rtol, screen;
    uint64_t bound;
    struct float_grid grid;
    int64_t most[LANES];
    uint64_t ulps_bound[LANES], passed[LANES], mismatches[LANES];
};

PORTABLE void measure_step(void *lanes, size_t lane, size_t i)
{
    struct measuring *m = lanes;
    element a = m->block.actual[i];
    element e = m->block.expected[i];
    double distance = distance_at(&m->block, i);
    double size = size_at(&m->block, i);
    bool mismatches = MAY_OVERFLOW ? !is_within_tolerance(distance, size, m->atol, m->rtol)
                                   : distance > tolerance_at(size, m->atol, m->rtol);
    if (m->duties & OWN_ULPS)
        mismatches &= steps_apart(a, e) >= m->bound;
    if (m->duties & (NARROW_ULPS | FRACTIONS_ULPS)) {
        uint64_t ulps =
            m->duties & NARROW_ULPS
                ? narrow_ulps_apart(element_value(a), element_value(e), m->grid)
                : steps_apart(a, e) | -(uint64_t)are_integers(element_value(a), element_value(e), true);
        m->ulps_bound[lane] = larger(m->ulps_bound[lane], (ulps + 1) & -(uint64_t)(distance > 0));
        mismatches &= ulps >= m->bound;
    }
    if (ELEMENT_IS_FLOAT)
        m->most[lane] = MAXIMUM(m->most[lane], (int64_t)double_bits(distance));
    if (m->duties & SCREEN)
        m->passed[lane] |= passes_screen(distance, size, m->screen, IS_SHORT);
    if (m->duties & COUNT)
        m->mismatches[lane] += mismatches ? 1 : 0;
}

struct distances {
    int64_t most;        // the bits of a double
    uint64_t ulps_bound; // of widened floats: one more than the most, or 0 for none
    uint64_t passed, mismatches;
};

// The block is in the cache by now, so this fetches what the next scan would.
PORTABLE struct distances measure(struct block block, const struct pair_rules *rules, double bar,
                                  unsigned duties)
{
    struct measuring m = {block,
                          duties,
                          rules->atol,
                          rules->rtol,
                          relative_screen(bar, IS_SHORT),
                          ulp_bound(rules),
                          .grid = float_grid_of(rules->ulp_dtype)};
    uintptr_t next[] = {block.ahead[0] + BLOCK * sizeof(element), block.ahead[1] + BLOCK * sizeof(element)};
    scan_runs(block.count, next, 2, measure_step, &m);
    struct distances all = {};
    for (size_t lane = 0; lane < LANES; lane++) {
        all.most = MAXIMUM(all.most, m.most[lane]);
        all.ulps_bound = larger(all.ulps_bound, m.ulps_bound[lane]);
        all.passed |= m.passed[lane];
        all.mismatches += m.mismatches[lane];
    }
    return all;
}

static void divide(struct block block, double *bar, struct summary *summary)
{
    int64_t most = 0;
    for (size_t i = 0; i < block.count; i++) {
        double distance = distance_at(&block, i);
        double size = size_at(&block, i);
        most = MAXIMUM(most, (int64_t)double_bits(distance / (distance > 0 ? size : 1)));
    }
    summary_raise(summary, METRIC_RELATIVE, number_from_double(double_from_bits((uint64_t)most)));
    *bar = MAXIMUM(*bar, double_from_bits((uint64_t)most));
}

// Whether the steps alone show that every pair matches. Between close floats, a step is at most twice the
// expected value's own last place.
static bool are_all_within(struct steps steps, const struct pair_rules *rules)
{
#if ELEMENT_IS_FLOAT
    uint64_t binade = INFINITY_BITS & -INFINITY_BITS; // its steps
    return steps.most <= binade / 2 &&
           2 * (double)steps.most <= rules->rtol * (double)smaller(steps.least_expected, binade);
#else
    return (double)steps.most <= tolerance_at((double)steps.least_expected, rules->atol, rules->rtol);
#endif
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
    if (may_pass_bar && measure(block, rules, *bar, SCREEN).passed)
        divide(block, bar, summary);
    if (has_limit)
        return steps.over_limit;
    return are_all_within(steps, rules) ? 0 : measure(block, rules, *bar, COUNT).mismatches;
}

static uint64_t survey_floats(struct block block, const struct pair_rules *rules, double *bar,
                              struct summary *summary)
{
    struct steps steps = count_steps(block, rules->has_ulp ? rules->ulp : 0);
    if (!steps.most)
        return 0;
#ifdef CONVERTS_BLOCKS
    alignas(64) float converted[2 * BLOCK];
    convert(block.actual, block.count, converted);
    convert(block.expected, block.count, converted + BLOCK);
    block.converted = converted;
#endif
    if (are_all_within(steps, rules))
        steps.over_limit = 0;
    bool is_counted = !steps.over_limit || (rules->atol == 0 && rules->rtol == 0);
    struct distances distances = is_counted       ? measure(block, rules, *bar, SCREEN)
                                 : rules->has_ulp ? measure(block, rules, *bar, SCREEN | COUNT | OWN_ULPS)
                                                  : measure(block, rules, *bar, SCREEN | COUNT);
    summary_raise(summary, METRIC_ABSOLUTE, number_from_double(double_from_bits((uint64_t)distances.most)));
    summary_raise(summary, METRIC_ULP, number_from_uint64(steps.most));
    if (distances.passed && *bar < INFINITY)
        divide(block, bar, summary);
    return is_counted ? steps.over_limit : distances.mismatches;
}

static uint64_t survey_widened(struct block block, const struct pair_rules *rules, double *bar,
                               struct summary *summary)
{
    struct distances distances = rules->integers
                                     ? measure(block, rules, *bar, SCREEN | COUNT | FRACTIONS_ULPS)
                                     : measure(block, rules, *bar, SCREEN | COUNT | NARROW_ULPS);
    double most = double_from_bits((uint64_t)distances.most);
    if (most == 0)
        return 0;
    if (distances.ulps_bound)
        summary_raise(summary, METRIC_ULP, ulps_as_error(distances.ulps_bound - 1));
    if (distances.passed && *bar < INFINITY)
        divide(block, bar, summary);
    if (!rules->integers || most < 0x1p53) {
        summary_raise(summary, METRIC_ABSOLUTE, number_from_double(most));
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
        struct block block = {
            (const element *)actual + at, (const element *)expected + at, smaller(BLOCK, count - at),
            .ahead = {ahead_of((const element *)actual + at), ahead_of((const element *)expected + at)}};
        alignas(64) element sifted[2][BLOCK];
        bool is_finite;
        counter unlike = scan(block, &is_finite);
        if (!is_finite) {
            sift(block, rules->bitwise, sifted[0], sifted[1], summary);
            block.actual = sifted[0];
            block.expected = sifted[1];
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
