// The partial result of a reduction: a slot for each row or column, or one for all. Every worker, the card
// and every shard merge into the same slots, so memory does not grow with the number of threads.
#pragma once

#include <pthread.h>

#include "base/memory.h"
#include "reduce/statistic.h"

#define PAGE_LOCKS 64

struct slot_page {
    pthread_mutex_t *held;
    size_t used; // no later slot has been touched
    alignas(16) char slots[];
};

struct slots {
    const struct statistic *statistic;
    pthread_mutex_t lock;
    struct buffer pages; // pointers; a page is made when it is first touched
    uint64_t page_count;

    // Not in the pages, so that the system clears a new page's memory outside `lock`.
    pthread_mutex_t page_locks[PAGE_LOCKS];

    // Pages are cut from ever larger slabs, so that a large result gets huge pages of memory.
    struct buffer slabs;
    size_t slab_count, slab_pages, slab_pages_used;
};

void slots_init(struct slots *slots, const struct statistic *statistic);
void slots_free(struct slots *slots);

// Fails early if `count` slots would not fit in memory.
bool slots_check_room(const struct slots *slots, uint64_t count, struct error *error);

// The locked page of `slot`, of which the caller may change `count` slots from slot % SLOTS_PER_PAGE.
struct slot_page *slots_lock(struct slots *slots, uint64_t slot, size_t count, struct error *error);
void slots_unlock(struct slot_page *page);

// Merges the first `count` slots of a private page into the slots from `slot` on, and empties them.
bool slots_absorb(struct slots *slots, uint64_t slot, void *page, size_t count, struct error *error);

// Once nothing changes any more. nullptr if the page is empty.
const void *slots_page(const struct slots *slots, uint64_t slot);

// How many of `count` slots from `slot` share its page.
static inline size_t slots_in_page(uint64_t slot, uint64_t count)
{
    uint64_t room = SLOTS_PER_PAGE - slot % SLOTS_PER_PAGE;
    return count < room ? count : room;
}

// For a statistic's function that returned false.
#define fail_to_spill(error)                                                                                 \
    fail(error, "too little memory for exact sums; free some, or use a larger machine")
