// Exact sums on the CPU. Every function here returns false if memory for a spill runs out.
#pragma once

#include "common/block.h"
#include "cpu/isa.h"
#include "cpu/long_sum.h"

// The padding keeps a slot's parts out of each other's cache sets.
#define PADDED_SLOTS (SLOTS_PER_PAGE + 40)

struct sum_page {
    double high[PADDED_SLOTS], low[PADDED_SLOTS];
    uint64_t missing[PADDED_SLOTS];
    struct long_sum *spills[SLOTS_PER_PAGE];
};

static inline bool sum_add(struct sum_page *page, size_t slot, double value)
{
    return add_exactly(&page->high[slot], &page->low[slot], value) ||
           long_sum_add(&page->spills[slot], value);
}

// A nullptr page is empty.
static inline struct exact_sum sum_in_page(const struct sum_page *page, size_t slot)
{
    return page ? (struct exact_sum){page->high[slot], page->low[slot], page->spills[slot]}
                : (struct exact_sum){};
}

struct sum_kernels {
    // Meanwhile prefetches as many bytes from `ahead`.
    bool (*along)(const void *data, size_t count, uintptr_t ahead, struct sum_page *page, size_t slot);
    // Adds offset j to slot + j or, as it chooses, to slot + j % period: see struct block.
    bool (*down)(const void *data, size_t stride, size_t lines, size_t width, size_t period,
                 struct sum_page *page, size_t slot);
};
DECLARE_TYPED_KERNELS(sum_kernels)
