// Each loop adds a few elements in the cheapest arithmetic that can be shown to be exact, and only then pays
// for add_exactly(). The loops are written for the compiler to vectorise.
#include "cpu/sum.h"

#include "cpu/convert.h"
#include "cpu/scan.h"

// Lines that one pass over the slots adds.
#define GROUP 8
// A page of memory from each line, which is what the hardware prefetches.
#define STRIP (4096 / sizeof(element))

#if !ELEMENT_IS_FLOAT

// Short enough that a lane of bytes fits 16 bits.
#define RUN (128 * VECTOR_BYTES)
// Few enough for a subtotal, or for each half of one, to be exact as an integer and as a double.
#define MOST_LINES 32768
#if ELEMENT_BITS <= 16
typedef int32_t subtotal;
#else
typedef int64_t subtotal;
#endif
#if ELEMENT_BITS == 8
typedef int16_t lane_total;
#else
typedef subtotal lane_total;
#endif
#define HAS_HALVES (ELEMENT_BITS == 64)

PORTABLE subtotal lower_part(element x)
{
    return DTYPE == DTYPE_BOOL ? x != 0 : HAS_HALVES ? (subtotal)(uint32_t)x : (subtotal)x;
}

PORTABLE subtotal upper_part(element x)
{
    return HAS_HALVES ? (subtotal)(x >> (ELEMENT_BITS / 2)) : 0;
}

struct run {
    const element *x;
    lane_total lower[LANES], upper[LANES];
};

PORTABLE void add_to_lane(void *lanes, size_t lane, size_t i)
{
    struct run *run = lanes;
    run->lower[lane] += (lane_total)lower_part(run->x[i]);
    run->upper[lane] += (lane_total)upper_part(run->x[i]);
}

static bool along_run(const element *x, size_t count, uintptr_t ahead, struct sum_page *page, size_t slot)
{
    struct run run = {.x = x};
    scan_run(count, ahead, add_to_lane, &run);
    subtotal lower = 0;
    subtotal upper = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        lower += run.lower[lane];
        upper += run.upper[lane];
    }
    return sum_add(page, slot, (double)lower) && (!HAS_HALVES || sum_add(page, slot, (double)upper * 0x1p32));
}

PORTABLE void add_lines(const element *x, size_t stride, size_t lines, size_t width, subtotal *restrict lower,
                        subtotal *restrict upper)
{
    for (size_t j = 0; j < width; j++) {
        subtotal lower_sum = 0;
        subtotal upper_sum = 0;
#pragma GCC unroll 8
        for (size_t line = 0; line < lines; line++) {
            lower_sum += lower_part(x[line * stride + j]);
            upper_sum += upper_part(x[line * stride + j]);
        }
        lower[j] += (lane_total)lower_sum; // the cast keeps the vectors narrow
        if (HAS_HALVES)
            upper[j] += upper_sum;
    }
}

static bool add_subtotals(const subtotal *subtotals, double weight, size_t width, struct sum_page *page,
                          size_t slot)
{
    double values[STRIP];
    for (size_t j = 0; j < width; j++)
        values[j] = (double)subtotals[j] * weight;
    return sum_kernels(DTYPE_F64)->down(values, width, 1, width, page, slot);
}

static bool down_strip(const element *x, size_t stride, size_t lines, size_t width, struct sum_page *page,
                       size_t slot)
{
    subtotal lower[STRIP];
    subtotal upper[HAS_HALVES ? STRIP : 1];
    for (size_t line = 0; line < lines;) {
        memset(lower, 0, width * sizeof *lower);
        memset(upper, 0, sizeof upper);
        size_t end = smaller(line + MOST_LINES, lines);
        for (; line + GROUP <= end; line += GROUP)
            add_lines(x + line * stride, stride, GROUP, width, lower, upper);
        for (; line < end; line++)
            add_lines(x + line * stride, stride, 1, width, lower, upper);
        if (!add_subtotals(lower, 1, width, page, slot) ||
            (HAS_HALVES && !add_subtotals(upper, 0x1p32, width, page, slot)))
            return false;
    }
    return true;
}

#else

#define RUN_BITS 10
#define RUN (1 << RUN_BITS)

PORTABLE element without_nan(element x)
{
    return (element)(x & ~element_nan_mask(x));
}

static bool spill(const element *x, size_t step, size_t count, struct long_sum **sum)
{
    for (size_t i = 0; i < count; i++)
        if (!long_sum_add(sum, element_value(without_nan(x[i * step]))))
            return false;
    return true;
}

#if ELEMENT_BITS == 64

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

#else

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

// Whether 2^count_bits values in this range always add up exactly in a double.
PORTABLE bool is_narrow(struct range range, int count_bits)
{
    int binades = (range.largest >> FRACTION_BITS) - (range.smallest_less_one >> FRACTION_BITS);
    return (binades <= 52 - FRACTION_BITS - count_bits) & (range.largest < INFINITY_BITS);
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
    if (is_narrow((struct range){largest, smallest_less_one}, RUN_BITS)) {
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
    // An unproven sum becomes a NaN, which add_exactly() refuses.
    return add_exactly(high, low, sum * SCALE + (is_narrow(range, __builtin_ctz(GROUP)) ? 0.0F : NAN));
}

#endif

// Counts the offsets that spilled.
PORTABLE bool add_lines(const element *x, size_t stride, size_t lines, size_t width, struct sum_page *page,
                        size_t slot, size_t *spilled)
{
    double refused[STRIP];
    uint64_t any_refused = 0;
#pragma omp simd reduction(| : any_refused)
    for (size_t j = 0; j < width; j++) {
        double high = page->high[slot + j];
        double low = page->low[slot + j];
        uint64_t missing = page->missing[slot + j];
        refused[j] = add_group(x + j, stride, lines, &high, &low, &missing) ? 0 : 1;
        any_refused |= double_bits(refused[j]);
        page->high[slot + j] = high;
        page->low[slot + j] = low;
        page->missing[slot + j] = missing;
    }
    *spilled = 0;
    for (size_t j = 0; any_refused && j < width; j++) {
        *spilled += refused[j] != 0;
        if (refused[j] != 0 && !spill(x + j, stride, lines, &page->spills[slot + j]))
            return false;
    }
    return true;
}

// Values that are decades apart are quicker to transpose and add along than to spill one by one.
static bool down_by_transposing(const element *x, size_t stride, size_t lines, size_t width,
                                struct sum_page *page, size_t slot)
{
    enum { ABREAST = 64 / sizeof(element), TALL = 512, PADDED = TALL + ABREAST };
    element turned[ABREAST * PADDED];
    for (size_t line = 0; line < lines; line += TALL)
        for (size_t offset = 0; offset < width; offset += ABREAST) {
            size_t count = smaller(TALL, lines - line);
            size_t abreast = smaller(ABREAST, width - offset);
            convert_kernels(DTYPE)->gather((const char *)(x + line * stride + offset), sizeof *x,
                                           stride * sizeof *x, abreast, count, turned, PADDED);
            for (size_t j = 0; j < abreast; j++)
                if (!along_run(turned + j * PADDED, count, (uintptr_t)turned, page, slot + offset + j))
                    return false;
        }
    return true;
}

static bool down_strip(const element *x, size_t stride, size_t lines, size_t width, struct sum_page *page,
                       size_t slot)
{
    bool added = true;
    size_t spilled = 0;
    size_t line = 0;
    for (; added && line + GROUP <= lines; line += GROUP) {
        if (spilled > width / 4 && lines - line >= 4 * GROUP)
            return down_by_transposing(x + line * stride, stride, lines - line, width, page, slot);
        added = add_lines(x + line * stride, stride, GROUP, width, page, slot, &spilled);
    }
    for (; added && line < lines; line++)
        added = add_lines(x + line * stride, stride, 1, width, page, slot, &spilled);
    return added;
}

#endif

static bool along(const void *data, size_t count, uintptr_t ahead, struct sum_page *page, size_t slot)
{
    for (size_t start = 0; start < count; start += RUN)
        if (!along_run((const element *)data + start, smaller(RUN, count - start),
                       ahead + start * sizeof(element), page, slot))
            return false;
    return true;
}

static bool down(const void *data, size_t stride, size_t lines, size_t width, struct sum_page *page,
                 size_t slot)
{
    for (size_t start = 0; start < width; start += STRIP)
        if (!down_strip((const element *)data + start, stride, lines, smaller(STRIP, width - start), page,
                        slot + start))
            return false;
    return true;
}

const struct sum_kernels TYPED_BUILD(sum_kernels) = {along, down};
