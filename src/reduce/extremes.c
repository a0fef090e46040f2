#include "cpu/extremes.h"
#include "reduce/statistic.h"

// Integers past 2^53 among doubles are rare enough to be taken one at a time.
static void offer_each(const struct block *block, struct extremes *slots, size_t line_slots,
                       size_t offset_slots)
{
    const double *values = block->data;
    uint64_t line_index = block->first_index;
    for (size_t line = 0; line < block->lines; line++)
        for (size_t start = 0; start < block->width; start += block->period, line_index += block->line_step)
            for (size_t offset = 0; offset < block->period; offset++) {
                size_t at = line * block->stride + start + offset;
                struct number number = {values[at], block->residues[at]};
                struct extremes *slot = &slots[line * line_slots + (start + offset) * offset_slots];
                uint64_t index = line_index + offset * block->offset_step;
                if (isnan(number.value))
                    slot->missing++;
                else
                    extremes_offer(slot, number, index, number, index);
            }
}

static bool extremes_along(const struct block *block, void *page, size_t slot, size_t slot_step)
{
    struct extremes *slots = (struct extremes *)page + slot;
    const struct extremes_kernels *kernels = extremes_kernels(block->dtype);
    if (block->residues) {
        offer_each(block, slots, slot_step, 0);
        return true;
    }
    for (size_t line = 0; line < block->lines; line++) {
        struct block one = block_crop(block, line, 0, 1, block->width);
        kernels->along(one.data, one.width, one.first_index, one.offset_step, &slots[line * slot_step]);
    }
    return true;
}

static bool extremes_down(const struct block *block, void *page, size_t slot)
{
    struct extremes *slots = (struct extremes *)page + slot;
    if (block->residues)
        offer_each(block, slots, 0, 1);
    else
        extremes_kernels(block->dtype)->down(block, slots);
    return true;
}

static bool extremes_move(void *into, size_t slot, void *from, size_t from_slot, size_t count)
{
    struct extremes *moved = (struct extremes *)from + from_slot;
    for (size_t i = 0; i < count; i++)
        extremes_merge((struct extremes *)into + slot + i, &moved[i]);
    memset(moved, 0, count * sizeof *moved);
    return true;
}

const struct statistic extremes_statistic = {
    STATISTIC_EXTREMES, SLOTS_PER_PAGE * sizeof(struct extremes),
    extremes_along,     extremes_down,
    extremes_move,      nullptr,
};
