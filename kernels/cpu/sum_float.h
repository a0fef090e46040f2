// The part of sum_tmpl.c for floats.
#pragma once

#include "cpu/convert.h"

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

// Each of these defines along_run(), and add_group(), which adds a few lines to one slot or refuses.
#if ELEMENT_BITS == 64
#include "cpu/sum_double.h"
#else
#include "cpu/sum_narrow.h"
#endif

PORTABLE void add_piece(const element *x, size_t stride, size_t lines, size_t width, struct sum_page *page,
                        size_t slot, double *refused)
{
#pragma omp simd
    for (size_t j = 0; j < width; j++) {
        double high = page->high[slot + j];
        double low = page->low[slot + j];
        uint64_t missing = page->missing[slot + j];
        refused[j] = add_group(x + j, stride, lines, &high, &low, &missing) ? 0 : 1;
        page->high[slot + j] = high;
        page->low[slot + j] = low;
        page->missing[slot + j] = missing;
    }
}

// Counts the offsets that spilled.
PORTABLE bool add_lines(const element *x, size_t stride, size_t lines, size_t width, struct sum_page *page,
                        size_t slot, size_t *spilled)
{
    double refused[STRIP];
    for (size_t start = 0; start < width; start += PIECE) {
        if (lines == GROUP)
            prefetch_next_group(x + start, stride);
        add_piece(x + start, stride, lines, smaller(PIECE, width - start), page, slot + start,
                  refused + start);
    }
    uint64_t any_refused = 0;
    for (size_t j = 0; j < width; j++)
        any_refused |= double_bits(refused[j]);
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

static bool down_strip(const element *x, size_t stride, size_t lines, size_t width, size_t period,
                       struct sum_page *page, size_t slot)
{
    // Lines that lie side by side are taken apart again, which saves making and merging a spill for each.
    size_t abreast = divide_up(width, period);
    size_t most_spilled = width / (abreast > 1 ? 32 : 4);
    bool added = true;
    size_t spilled = 0;
    size_t line = 0;
    for (; added && line + GROUP <= lines; line += GROUP) {
        if (spilled > most_spilled && lines - line >= 4 * GROUP)
            return down_by_transposing(x + line * stride, stride / abreast, (lines - line) * abreast,
                                       width / abreast, page, slot);
        added = add_lines(x + line * stride, stride, GROUP, width, page, slot, &spilled);
    }
    for (; added && line < lines; line++)
        added = add_lines(x + line * stride, stride, 1, width, page, slot, &spilled);
    return added;
}
