// Elements are compared as integer keys of their own width, so one loop serves every type with full vectors.
#include "cpu/extremes.h"

#include "cpu/scan.h"

#define RUN (8192 / sizeof(element))

// A NaN gets a key that no float has, and that never wins.
PORTABLE signed_bits key_for_min(element x)
{
    return (signed_bits)((element_key(x) & ~element_nan_mask(x)) | (SIGNED_MAX & element_nan_mask(x)));
}

PORTABLE signed_bits key_for_max(element x)
{
    return (signed_bits)(key_for_min(x) ^ element_nan_mask(x));
}

static size_t find_key(const element *x, size_t count, signed_bits key)
{
    enum { STEP = 128 / sizeof(element) };
    size_t at = 0;
    for (; at + STEP <= count; at += STEP) {
        unsigned_bits found = 0;
#pragma omp simd reduction(| : found)
        for (size_t i = 0; i < STEP; i++)
            found |= element_key(x[at + i]) == key;
        if (found)
            break;
    }
    // Bounded, since a mapped file may change between two reads.
    while (at + 1 < count && element_key(x[at]) != key)
        at++;
    return smaller(at, count - 1);
}

struct run {
    const element *x;
    signed_bits min[LANES], max[LANES];
    unsigned_bits missing[LANES];
};

PORTABLE void meet(void *lanes, size_t lane, size_t i)
{
    struct run *run = lanes;
    element x = run->x[i];
    signed_bits min = run->min[lane];
    signed_bits max = run->max[lane];
    run->min[lane] = key_for_min(x) < min ? key_for_min(x) : min;
    run->max[lane] = key_for_max(x) > max ? key_for_max(x) : max;
    run->missing[lane] -= (unsigned_bits)element_nan_mask(x);
}

// Remembers only which run holds each extreme, and looks for its place once, so sorted data costs no more.
static void along(const void *data, size_t count, uint64_t first_index, uint64_t index_step,
                  struct extremes *slot)
{
    const element *x = data;
    signed_bits min = SIGNED_MAX;
    signed_bits max = SIGNED_MIN;
    size_t min_run = 0;
    size_t max_run = 0;
    size_t missing = 0;
    for (size_t start = 0; start < count; start += RUN) {
        struct run run = {.x = x + start};
        for (size_t lane = 0; lane < LANES; lane++) {
            run.min[lane] = min;
            run.max[lane] = max;
        }
        scan_run(smaller(RUN, count - start), ahead_of(run.x), meet, &run);
        signed_bits run_min = min;
        signed_bits run_max = max;
        unsigned_bits nans = 0;
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++) {
            run_min = run.min[lane] < run_min ? run.min[lane] : run_min;
            run_max = run.max[lane] > run_max ? run.max[lane] : run_max;
            nans += run.missing[lane];
        }
        min_run = run_min < min ? start : min_run;
        max_run = run_max > max ? start : max_run;
        min = run_min;
        max = run_max;
        missing += nans;
    }
    slot->missing += missing;
    if (missing == count)
        return;
    size_t min_at = min_run + find_key(x + min_run, count - min_run, min);
    size_t max_at = max_run + find_key(x + max_run, count - max_run, max);
    extremes_offer(slot, element_number(x[min_at]), first_index + min_at * index_step,
                   element_number(x[max_at]), first_index + max_at * index_step);
}

// Line numbers and counts have the elements' width too, which limits the lines between two flushes.
#define MOST_LINES (ELEMENT_BITS == 8 ? 248 : 32768)
#define PADDED_STRIP (STRIP + 64 / sizeof(element))

struct lanes {
    signed_bits min[PADDED_STRIP], max[PADDED_STRIP];
    unsigned_bits min_line[PADDED_STRIP], max_line[PADDED_STRIP], missing[PADDED_STRIP];
};

PORTABLE void scan_lines(const element *x, size_t stride, size_t first_line, size_t lines, size_t start,
                         size_t end, struct lanes *restrict lanes)
{
#pragma omp simd
    for (size_t j = start; j < end; j++) {
        signed_bits min = lanes->min[j];
        signed_bits max = lanes->max[j];
        unsigned_bits min_line = lanes->min_line[j];
        unsigned_bits max_line = lanes->max_line[j];
        unsigned_bits nans = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < lines; i++) {
            element value = x[(first_line + i) * stride + j];
            min_line = key_for_min(value) < min ? (unsigned_bits)(first_line + i) : min_line;
            max_line = key_for_max(value) > max ? (unsigned_bits)(first_line + i) : max_line;
            min = key_for_min(value) < min ? key_for_min(value) : min;
            max = key_for_max(value) > max ? key_for_max(value) : max;
            nans -= (unsigned_bits)element_nan_mask(value);
        }
        lanes->min[j] = min;
        lanes->max[j] = max;
        lanes->min_line[j] = min_line;
        lanes->max_line[j] = max_line;
        if (ELEMENT_IS_FLOAT)
            lanes->missing[j] += nans;
    }
}

// Only a float's zero has to be read again, for its sign.
PORTABLE struct number number_of_key(signed_bits key, const element *stored)
{
    if (ELEMENT_IS_FLOAT)
        return element_number(!key ? *stored : key < 0 ? (element)(-key | SIGNED_MIN) : (element)key);
    return element_number(DTYPE == DTYPE_BOOL || ELEMENT_IS_SIGNED ? (element)key
                                                                   : (element)(key ^ SIGNED_MIN));
}

static void down_strip(const struct block *block, size_t first_line, size_t lines, size_t first_offset,
                       size_t width, struct extremes *slots)
{
    const element *x = (const element *)block->data + first_line * block->stride + first_offset;
    struct lanes lanes;
    for (size_t j = 0; j < width; j++) {
        lanes.min[j] = SIGNED_MAX;
        lanes.max[j] = SIGNED_MIN;
        lanes.min_line[j] = lanes.max_line[j] = lanes.missing[j] = 0;
    }
    size_t line = 0;
    for (; line + GROUP <= lines; line += GROUP)
        for (size_t start = 0; start < width; start += PIECE) {
            prefetch_next_group(x + line * block->stride + start, block->stride);
            scan_lines(x, block->stride, line, GROUP, start, smaller(start + PIECE, width), &lanes);
        }
    for (; line < lines; line++)
        scan_lines(x, block->stride, line, 1, 0, width, &lanes);

    uint64_t line_step = block->width / block->period * block->line_step;
    uint64_t line_index =
        block->first_index + first_line * line_step + first_offset / block->period * block->line_step;
    for (size_t j = 0, offset = first_offset % block->period; j < width; j++) {
        uint64_t index = line_index + offset * block->offset_step;
        struct extremes *slot = &slots[first_offset + j];
        slot->missing += lanes.missing[j];
        if (lanes.missing[j] < lines)
            extremes_offer(slot, number_of_key(lanes.min[j], x + lanes.min_line[j] * block->stride + j),
                           index + lanes.min_line[j] * line_step,
                           number_of_key(lanes.max[j], x + lanes.max_line[j] * block->stride + j),
                           index + lanes.max_line[j] * line_step);
        if (++offset == block->period) {
            offset = 0;
            line_index += block->line_step;
        }
    }
}

static void down(const struct block *block, struct extremes *slots)
{
    for (size_t line = 0; line < block->lines; line += MOST_LINES)
        for (size_t offset = 0; offset < block->width; offset += STRIP)
            down_strip(block, line, smaller(MOST_LINES, block->lines - line), offset,
                       smaller(STRIP, block->width - offset), slots);
}

const struct extremes_kernels TYPED_BUILD(extremes_kernels) = {along, down};
