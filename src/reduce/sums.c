#include <stdlib.h>

#include "base/error.h"
#include "cpu/prefetch.h"
#include "cpu/sum.h"
#include "reduce/statistic.h"

static bool sum_along(const struct block *block, void *page, size_t slot, size_t slot_step)
{
    const struct sum_kernels *kernels = sum_kernels(block->dtype);
    for (size_t line = 0; line < block->lines; line++, slot += slot_step) {
        struct block one = block_crop(block, line, 0, 1, block->width);
        TRY(kernels->along(one.data, one.width, ahead_of(one.data), page, slot));
        TRY(!one.residues ||
            sum_kernels(DTYPE_I16)->along(one.residues, one.width, ahead_of(one.residues), page, slot));
    }
    return true;
}

static bool sum_down(const struct block *block, void *page, size_t slot)
{
    return sum_kernels(block->dtype)
               ->down(block->data, block->stride, block->lines, block->width, block->period, page, slot) &&
           (!block->residues || sum_kernels(DTYPE_I16)->down(block->residues, block->stride, block->lines,
                                                             block->width, block->period, page, slot));
}

static bool move_spill(struct long_sum **into, struct long_sum **from)
{
    if (*into) {
        TRY(long_sum_merge(into, *from));
        free(*from);
    } else {
        *into = *from;
    }
    *from = nullptr;
    return true;
}

static bool sum_move(void *into_page, size_t slot, void *from_page, size_t from_slot, size_t count)
{
    struct sum_page *into = into_page;
    struct sum_page *from = from_page;
    TRY(sum_kernels(DTYPE_F64)->down(from->high + from_slot, count, 1, count, count, into, slot));
    TRY(sum_kernels(DTYPE_F64)->down(from->low + from_slot, count, 1, count, count, into, slot));
    for (size_t i = 0; i < count; i++)
        into->missing[slot + i] += from->missing[from_slot + i];
    memset(from->high + from_slot, 0, count * sizeof *from->high);
    memset(from->low + from_slot, 0, count * sizeof *from->low);
    memset(from->missing + from_slot, 0, count * sizeof *from->missing);
    for (size_t i = 0; i < count; i++)
        if (from->spills[from_slot + i])
            TRY(move_spill(&into->spills[slot + i], &from->spills[from_slot + i]));
    return true;
}

static void sum_release(void *page, size_t count)
{
    struct sum_page *sums = page;
    for (size_t slot = 0; slot < count; slot++)
        if (sums->spills[slot])
            free(sums->spills[slot]);
}

const struct statistic sum_statistic = {STATISTIC_SUM, sizeof(struct sum_page), sum_along, sum_down, sum_move,
                                        sum_release};
