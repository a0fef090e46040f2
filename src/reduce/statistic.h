// What a reduction computes for each of its slots: exact sums, or extremes.
#pragma once

#include "common/block.h"

// A page is SLOTS_PER_PAGE slots, and all zeros is an empty one. False means that memory ran out.
struct statistic {
    enum statistic_kind kind;
    size_t page_bytes;

    // Line i goes to slot + i * slot_step.
    bool (*along)(const struct block *block, void *page, size_t slot, size_t slot_step);
    // Offset j goes to slot + j.
    bool (*down)(const struct block *block, void *page, size_t slot);
    // Leaves the source slots empty. The two ranges do not overlap.
    bool (*move)(void *into, size_t slot, void *from, size_t from_slot, size_t count);
    // Optional: frees what the first `count` slots own.
    void (*release)(void *page, size_t count);
};

extern const struct statistic sum_statistic;      // its page is a struct sum_page
extern const struct statistic extremes_statistic; // its page is an array of struct extremes
