// The part of sum_tmpl.c for integers: subtotals in integers, which doubles hold exactly.
#pragma once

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
    return sum_kernels(DTYPE_F64)->down(values, width, 1, width, width, page, slot);
}

static bool down_strip(const element *x, size_t stride, size_t lines, size_t width, size_t,
                       struct sum_page *page, size_t slot)
{
    subtotal lower[STRIP];
    subtotal upper[HAS_HALVES ? STRIP : 1];
    for (size_t line = 0; line < lines;) {
        memset(lower, 0, width * sizeof *lower);
        memset(upper, 0, sizeof upper);
        size_t end = smaller(line + MOST_LINES, lines);
        for (; line + GROUP <= end; line += GROUP)
            for (size_t start = 0; start < width; start += PIECE) {
                const element *piece = x + line * stride + start;
                prefetch_next_group(piece, stride);
                add_lines(piece, stride, GROUP, smaller(PIECE, width - start), lower + start,
                          upper + (HAS_HALVES ? start : 0));
            }
        for (; line < end; line++)
            add_lines(x + line * stride, stride, 1, width, lower, upper);
        if (!add_subtotals(lower, 1, width, page, slot) ||
            (HAS_HALVES && !add_subtotals(upper, 0x1p32, width, page, slot)))
            return false;
    }
    return true;
}
